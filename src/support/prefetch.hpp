#pragma once

#include <algorithm>
#include <cstddef>

namespace divgroup {

/// Starts to fetch the cache lines that hold these bytes.
[[gnu::always_inline]] inline void prefetch(const void* data, std::size_t bytes) {
  const char* first = static_cast<const char*>(data);
  for (std::size_t at = 0; at < bytes; at += 64) __builtin_prefetch(first + at);
  __builtin_prefetch(first + bytes - 1);
  __asm__ volatile("");  // or GCC drops a call of any function that only prefetches
}

/// How far ahead a loop over scattered rows asks for them.
inline constexpr std::size_t kRowsAhead = 4;

/// Asks for the start of a row. The processor follows a longer one by itself.
template <class T>
[[gnu::always_inline]] inline void prefetch_row(const T* row, std::size_t size) {
  prefetch(row, std::min<std::size_t>(size * sizeof(T), 1024));
}

}  // namespace divgroup
