#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

namespace divgroup {

/// Asks for huge pages under fresh memory. For tables of many megabytes, that saves most of the
/// page faults and TLB misses, which otherwise take a third of a run. It is only a hint.
inline void advise_huge_pages(const void* data, std::size_t bytes) {
  constexpr std::uintptr_t kHugePage = 1 << 21;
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

/// Aligns to cache lines, asks for huge pages, and leaves elements uninitialised unless a value is
/// given, so that the threads which fill an array are the first to touch it.
template <class T>
struct LargeAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  LargeAllocator() = default;
  template <class U>
  explicit LargeAllocator(const LargeAllocator<U>& /*other*/) {}

  T* allocate(std::size_t size) {
    void* data = operator new(size * sizeof(T), kAlignment);
    advise_huge_pages(data, size * sizeof(T));
    return static_cast<T*>(data);
  }
  void deallocate(T* data, std::size_t /*size*/) { operator delete(data, kAlignment); }

  template <class U>
  void construct(U* at) {
    ::new (static_cast<void*>(at)) U;
  }

  bool operator==(const LargeAllocator&) const = default;
};

template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

}  // namespace divgroup
