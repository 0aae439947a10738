#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "support/large_vector.hpp"

namespace divgroup {

/// Takes about a megabyte of whole words off the front of a text. A word past the limit is an
/// InputError.
std::string_view take_chunk(std::string_view& text);

/// The words of a text shorter than 4 GB, found 64 bytes at a time.
class Tokens {
 public:
  /// The text must outlive the words. Memory is reused from call to call.
  void split(std::string_view text);

  /// Splits a text of any length, without its byte-order marks, and calls `on_chunk` for each
  /// chunk.
  void split_in_chunks(std::string_view text, const std::function<void()>& on_chunk);

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    return {text_.data() + begin_of(index), edges_[2 * index + 1] - begin_of(index)};
  }

  /// Calls `on_word(index)` for each word and `on_line_end()` for each line feed, in text order.
  template <class OnWord, class OnLineEnd>
  void walk(const OnWord& on_word, const OnLineEnd& on_line_end) const {
    std::size_t index = 0;
    for (std::size_t line_end = text_.find('\n');; line_end = text_.find('\n', line_end + 1)) {
      for (; index < size_ && begin_of(index) < line_end; ++index) on_word(index);
      if (line_end == std::string_view::npos) return;
      on_line_end();
    }
  }

 private:
  [[nodiscard]] std::size_t begin_of(std::size_t index) const { return edges_[2 * index]; }

  std::string_view text_;
  std::size_t size_ = 0;
  LargeVector<std::uint32_t> edges_;  // where each word begins and ends
};

}  // namespace divgroup
