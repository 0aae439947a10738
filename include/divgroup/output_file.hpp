#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"

namespace divgroup {

/// What an output holds.
enum class Content {
  kTable,         ///< Tab-separated text.
  kTableOrArray,  ///< The same, or a NumPy array under a name that ends in .npy.
  kCorpus,        ///< Lines of tokens.
  kSummary,       ///< Report::text().
  kJson,
  kJsonLines,
  kHtml,
};

/// Throws OptionError if the name promises another format, as counts.csv or groups.parquet do. The
/// library's writers call it; call it yourself to fail before the work.
DIVGROUP_API void check_output_name(const std::filesystem::path& path, Content content);

/// A file that appears whole or not at all. Bytes go to a file without a name in the same folder,
/// which commit() puts in place. Until then an older file stays untouched, and a process that is
/// killed leaves nothing. Standard output ("-"), pipes and devices are written directly. A name
/// that ends in .gz, .xz, .bz2 or .zst is compressed. A failure to write is a FileError. One thread
/// at a time may use an object.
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

  /// Whether commit() would put this output in the place of the file at `other`.
  [[nodiscard]] bool replaces(const std::filesystem::path& other) const;

  /// Whether this output goes straight into the plain text file at `other`, as after a shell's
  /// `>>`. If so, what is written will start on a line of its own.
  bool append_to(const std::filesystem::path& other);

  /// As it was given.
  [[nodiscard]] const std::filesystem::path& path() const;

  /// Where this process can read the bytes before commit(). Empty if they are written directly.
  [[nodiscard]] const std::filesystem::path& temporary_path() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace divgroup
