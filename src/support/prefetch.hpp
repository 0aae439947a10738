#pragma once

#include <cstddef>

namespace divgroup {

/// Starts to fetch the cache lines that hold these bytes.
[[gnu::always_inline]] inline void prefetch(const void* data, std::size_t bytes) {
  const char* first = static_cast<const char*>(data);
  for (std::size_t at = 0; at < bytes; at += 64) __builtin_prefetch(first + at);
  __builtin_prefetch(first + bytes - 1);
  __asm__ volatile("");  // or GCC drops a call of any function that only prefetches
}

}  // namespace divgroup
