#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "support/large_vector.hpp"

namespace divgroup {

/// ASCII white space, which is what separates words.
inline constexpr std::string_view kSpaces = " \t\n\v\f\r";

inline bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

/// The words of a text shorter than 4 GB, found 64 bytes at a time.
class Tokens {
 public:
  /// The text must outlive the words. Memory is reused from call to call.
  void split(std::string_view text);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t begin_of(std::size_t index) const { return edges_[2 * index]; }
  [[nodiscard]] std::size_t end_of(std::size_t index) const { return edges_[2 * index + 1]; }
  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    return {text_ + begin_of(index), end_of(index) - begin_of(index)};
  }

 private:
  const char* text_ = nullptr;
  std::size_t size_ = 0;
  LargeVector<std::uint32_t> edges_;  // where each word begins and ends
};

}  // namespace divgroup
