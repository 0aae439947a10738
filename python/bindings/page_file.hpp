#pragma once

#include <filesystem>
#include <optional>

#include "conversions.hpp"

namespace divgroup::python {

using OptionalPath = std::optional<std::filesystem::path>;

/// What `html=` names, if anything. It is opened before the work, and may be no file that is
/// `read`.
class PageFile {
 public:
  PageFile(const OptionalPath& html, const Paths& read, const Execution& execution) {
    if (!html) return;
    check_output_name(*html, Content::kHtml);
    file_.emplace(*html, execution);
    for (const std::filesystem::path& path : read) file_->check_spares(path);
  }

  /// The page is named after its `source`.
  template <class Found>
  void write(const Found& found, const std::filesystem::path& source) {
    if (!file_) return;
    file_->write(html_report(found, source.filename().string()));
    file_->commit();
  }

 private:
  std::optional<OutputFile> file_;
};

}  // namespace divgroup::python
