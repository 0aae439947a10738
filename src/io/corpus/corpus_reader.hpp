#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "divgroup/corpus.hpp"
#include "divgroup/execution.hpp"
#include "io/corpus/json_text.hpp"
#include "io/corpus/other_text.hpp"
#include "io/stream/input_file.hpp"

namespace divgroup {

/// Reads corpus files, one after another, in chunks that never split a word or span two files. A
/// last line without a line feed is given one, and byte-order marks are dropped.
class CorpusReader {
 public:
  static constexpr std::size_t kChunkBytes = 1 << 20;

  /// Throws FileError at once if one of the files is missing. `chunk_bytes` is at most the limit on
  /// a word, so that a longer word is always seen at the end of a chunk.
  explicit CorpusReader(std::vector<std::filesystem::path> paths, CorpusOptions options = {},
                        Company company = Company::kAlone, std::size_t chunk_bytes = kChunkBytes);

  /// Replaces `chunk` with the next one, or returns false at the end. A word past the limit, or
  /// another kind of text, is an InputError. The execution may stop a wait for a pipe.
  bool next(std::string& chunk, const Execution& execution = {});

  /// Which of the paths the last chunk came from.
  [[nodiscard]] std::size_t file_index() const { return next_path_ - 1; }

  /// For progress, in bytes as stored. The total is 0 if a file is a pipe.
  [[nodiscard]] std::uint64_t bytes_read() const;
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  bool open_next_file(const Execution& execution);
  bool fill(std::string& chunk);

  std::vector<std::filesystem::path> paths_;
  CorpusOptions options_;
  Company company_;
  std::size_t chunk_bytes_;
  std::size_t next_path_ = 0;
  std::optional<InputFile> file_;
  std::optional<FieldReader> field_;  // reads file_, if that is JSON lines
  std::string word_so_far_;
  bool inside_line_ = false;
  bool lines_end_in_cr_ = false;  // as old Macs save text; otherwise a lone CR only parts words
  std::uint64_t line_ = 1;
  std::uint64_t bytes_ = 0;
  std::uint64_t bytes_of_earlier_files_ = 0;
};

}  // namespace divgroup
