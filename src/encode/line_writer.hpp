#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "divgroup/encode.hpp"

namespace divgroup {

/// Spells encoded lines in one of the formats. A line may go on from one piece of text to the next.
class LineWriter {
 public:
  /// Throws InputError if the prefix would break the format.
  LineWriter(EncodeFormat format, std::string_view prefix);

  void add(std::string_view word, std::uint32_t id);
  void end_line();
  [[nodiscard]] bool line_has_words() const { return line_has_words_; }

  /// Writes what is ready.
  void flush(OutputFile& file);

 private:
  void append_id(fmt::memory_buffer& out, std::uint32_t id) const;

  EncodeFormat format_;
  std::string prefix_;
  fmt::memory_buffer text_;
  fmt::memory_buffer ids_of_line_;
  bool line_has_words_ = false;
};

}  // namespace divgroup
