#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"

namespace divgroup {

/// A file that appears whole or not at all. Bytes go to a temporary file beside it, which commit()
/// renames; without that, an older file stays untouched. Standard output ("-"), pipes and devices
/// are written directly. Every failure is a FileError. One thread at a time may use an object.
class DIVGROUP_API OutputFile {
 public:
  /// Keeps a copy of Execution::on_progress, which may stop a wait for a pipe's reader.
  explicit OutputFile(const std::filesystem::path& path, const Execution& execution = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Unbuffered: pass large pieces.
  void write(std::string_view bytes);

  void commit();

  /// Throws OptionError if this output would replace, or write into, the file at `other`, by
  /// whatever name. "-" is standard input.
  void check_spares(const std::filesystem::path& other) const;

  /// Throws OptionError if the two outputs would end up in one file.
  void check_spares(const OutputFile& other) const;

  /// As it was given.
  [[nodiscard]] const std::filesystem::path& path() const;

  /// What a signal handler should remove. Empty when the file is written directly.
  [[nodiscard]] const std::filesystem::path& temporary_path() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace divgroup
