#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "divgroup/encode.hpp"

namespace divgroup {

inline constexpr std::string_view kOpenNmtSeparator = "\uffe8";

/// Spells encoded lines in one of the formats. A line may go on from one piece of text to the next.
class LineWriter {
 public:
  /// Throws InputError if the prefix would break the format.
  LineWriter(EncodeFormat format, std::string_view prefix, std::size_t per_word);

  void add(std::string_view word, std::span<const std::uint32_t> ids) {
    add_first(word, ids.front());
    if (ids.size() > 1) add_later(word, ids.subspan(1));
    line_has_words_ = true;
  }
  void end_line();
  [[nodiscard]] bool line_has_words() const { return line_has_words_; }

  /// Writes what is ready, to a file for each of the encoded_paths().
  void flush(std::span<OutputFile* const> files);

 private:
  /// Where a word's first id goes, or its second, and so on.
  struct Place {
    std::string prefix;
    fmt::memory_buffer ids;  ///< Those of the line for kConcat, and its own file's for kSockeye.

    void append_id(fmt::memory_buffer& out, std::uint32_t id) const;
  };

  void add_first(std::string_view word, std::uint32_t id);
  void add_later(std::string_view word, std::span<const std::uint32_t> ids);

  EncodeFormat format_;
  Place first_;
  std::vector<Place> later_;
  fmt::memory_buffer text_;
  bool line_has_words_ = false;
};

}  // namespace divgroup
