#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "divgroup/execution.hpp"
#include "divgroup/limits.hpp"
#include "io/stream/input_file.hpp"

namespace divgroup {

/// Room for the longest word and the widest vector, at up to 48 bytes a number.
inline constexpr std::size_t kLineBytes = limits::kWordBytes + 48 * limits::kDimensions;

struct Line {
  std::string_view text;     ///< Without its line end. Never all white space.
  std::uint64_t number = 0;  ///< From 1, blank lines included.
};

/// Reads the lines of a text file, many at a time. They end in LF, CRLF or, throughout, in CR.
class LineReader {
 public:
  /// Call begin_text() first. Progress is reported as `stage`.
  LineReader(InputFile& file, std::string_view stage, const Execution& execution);

  /// Some megabytes of lines, valid until the next call. Empty at the end of the file.
  std::span<const Line> next_block();

  /// Blank ones included.
  [[nodiscard]] std::uint64_t lines_read() const { return lines_read_; }

 private:
  InputFile& file_;
  std::string_view stage_;
  const Execution& execution_;
  char line_end_ = '\n';
  std::uint64_t lines_read_ = 0;
  std::vector<Line> lines_;
};

/// Refuses a word that is past the limit, or that our own files could not hold.
void check_word(const InputFile& file, std::uint64_t line, std::string_view word);

}  // namespace divgroup
