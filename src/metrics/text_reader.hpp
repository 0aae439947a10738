#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "divgroup/evaluate.hpp"
#include "io/corpus/corpus_reader.hpp"
#include "io/corpus/tokens.hpp"

namespace divgroup {

/// Some files and then some lines, each of them a source, to be read once.
class TextReader {
 public:
  using OnChunk = std::function<void(const Tokens& tokens, std::size_t source)>;

  /// Throws FileError at once if one of the files is missing. `lines` may be null.
  TextReader(const std::vector<std::filesystem::path>& paths, const LineSource* lines,
             const CorpusOptions& options, Company company);

  [[nodiscard]] std::size_t sources() const { return names_.size(); }
  [[nodiscard]] const std::string& name(std::size_t source) const { return names_[source]; }

  /// A line may go on in the next chunk, but each source ends with a line feed.
  void read(std::string_view stage, const Execution& execution, const OnChunk& on_chunk);

 private:
  CorpusReader files_;
  LineSource lines_;
  std::vector<std::string> names_;
};

}  // namespace divgroup
