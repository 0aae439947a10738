#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

#include "support/rounding.hpp"

namespace divgroup {

inline constexpr std::size_t kHugePage = 1 << 21;

/// Asks for huge pages under fresh memory. For tables of many megabytes, that saves most of the
/// page faults and TLB misses, which otherwise take a third of a run. It is only a hint.
inline void advise_huge_pages(const void* data, std::size_t bytes) {
  const std::uintptr_t skipped = -reinterpret_cast<std::uintptr_t>(data) % kHugePage;
  if (bytes < skipped + kHugePage) return;
  madvise(const_cast<char*>(static_cast<const char*>(data)) + skipped,
          (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

/// A standard vector or string of `size` zeros, on huge pages.
template <class Container>
Container large_container(std::size_t size) {
  Container container;
  container.reserve(size);
  advise_huge_pages(container.data(), size * sizeof(*container.data()));
  container.resize(size);
  return container;
}

/// Aligns to cache lines, or to the huge pages that it asks for, and leaves elements uninitialised
/// unless a value is given, so that the threads which fill an array are the first to touch it.
template <class T>
struct LargeAllocator {
  using value_type = T;

  LargeAllocator() = default;
  template <class U>
  explicit LargeAllocator(const LargeAllocator<U>& /*other*/) {}

  static std::align_val_t alignment(std::size_t size) {
    return std::align_val_t{size * sizeof(T) < kHugePage * 3 / 4 ? 64 : kHugePage};
  }

  /// Leaves room to round a size up.
  static constexpr std::size_t max_size() { return (PTRDIFF_MAX - kHugePage) / sizeof(T); }

  T* allocate(std::size_t size) {
    const std::size_t bytes = round_up(size * sizeof(T), static_cast<std::size_t>(alignment(size)));
    void* data = operator new(bytes, alignment(size));
    advise_huge_pages(data, bytes);
    return static_cast<T*>(data);
  }
  void deallocate(T* data, std::size_t size) { operator delete(data, alignment(size)); }

  template <class U>
  void construct(U* at) {
    ::new (static_cast<void*>(at)) U;
  }

  bool operator==(const LargeAllocator&) const = default;
};

template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

}  // namespace divgroup
