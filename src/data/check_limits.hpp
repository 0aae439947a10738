#pragma once

#include <fmt/format.h>

#include <cstddef>

#include "divgroup/error.hpp"
#include "divgroup/limits.hpp"

namespace divgroup {

inline void check_word_count(std::size_t words) {
  if (words > limits::kWords) {
    throw InputError(fmt::format("{} words pass the limit of {}", words, limits::kWords));
  }
}

inline void check_word_bytes(std::size_t bytes) {
  if (bytes > limits::kWordBytes) {
    throw InputError(
        fmt::format("a word of {} bytes passes the limit of {}", bytes, limits::kWordBytes));
  }
}

}  // namespace divgroup
