#include "kernels/slot_sorter.hpp"

#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/gather.h>
#include <thrust/sequence.h>
#include <thrust/system_error.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

namespace divgroup::gpu {
namespace {

/// Calls algorithms(policy). They must be ones that neither allocate nor return a value, so that
/// the memory limit holds and the host does not wait.
template <class Algorithms>
void run_thrust(const Gpu& gpu, std::string_view action, const Algorithms& algorithms) {
  try {
    algorithms(thrust::cuda::par_nosync.on(gpu.stream()));
  } catch (const thrust::system_error& error) {
    check(static_cast<cudaError_t>(error.code().value()), action);
  }
}

struct IsUnpicked {
  const std::int64_t* nearest;
  __device__ bool operator()(std::uint32_t slot) const { return nearest[slot] != kPicked; }
};

}  // namespace

SlotSorter::SlotSorter(Gpu& gpu, std::size_t capacity)
    : gpu_(gpu),
      slot_numbers_(gpu, capacity),
      sorted_slots_(gpu, capacity),
      sorted_nearest_(gpu, capacity),
      kept_count_(gpu, 1),
      scratch_(gpu, 0) {
  run_thrust(gpu_, "numbering the rows", [&](const auto& policy) {
    thrust::sequence(policy, slot_numbers_.data(), slot_numbers_.data() + capacity);
  });
  reserve_scratch(&SlotSorter::sort_pairs, {.size = capacity});
}

cudaError_t SlotSorter::sort_pairs(void* scratch, std::size_t& bytes, const Slots& slots) const {
  // A radix sort is stable, which puts the lower slot first on a tie.
  return cub::DeviceRadixSort::SortPairs(scratch, bytes, slots.nearest, sorted_nearest_.data(),
                                         slot_numbers_.data(), sorted_slots_.data(),
                                         static_cast<int>(slots.size), 0, 64, gpu_.stream());
}

cudaError_t SlotSorter::select_unpicked(void* scratch, std::size_t& bytes,
                                        const Slots& slots) const {
  return cub::DeviceSelect::If(scratch, bytes, slot_numbers_.data(), sorted_slots_.data(),
                               kept_count_.data(), static_cast<int>(slots.size),
                               IsUnpicked{slots.nearest}, gpu_.stream());
}

/// CUB does not promise that fewer items need less scratch, so every call asks.
std::size_t SlotSorter::reserve_scratch(CubCall call, const Slots& slots) {
  std::size_t bytes = 0;
  check((this->*call)(nullptr, bytes, slots), "sizing its scratch memory");
  if (bytes > scratch_.size()) scratch_ = DeviceArray<std::byte>(gpu_, bytes);
  return bytes;
}

void SlotSorter::reset(const Slots& slots) const {
  run_thrust(gpu_, "numbering the rows", [&](const auto& policy) {
    thrust::sequence(policy, slots.positions, slots.positions + slots.size);
    thrust::fill_n(policy, slots.nearest, slots.size, kNoSimilarity);
  });
}

Batch SlotSorter::sort(const Slots& slots) {
  std::size_t bytes = reserve_scratch(&SlotSorter::sort_pairs, slots);
  check(sort_pairs(scratch_.data(), bytes, slots), "sorting the rows");
  return {.nearest = sorted_nearest_.data(), .slots = sorted_slots_.data()};
}

void SlotSorter::compact(const Slots& slots, std::size_t unpicked) {
  std::size_t bytes = reserve_scratch(&SlotSorter::select_unpicked, slots);
  check(select_unpicked(scratch_.data(), bytes, slots), "dropping the picked rows");
  run_thrust(gpu_, "dropping the picked rows", [&](const auto& policy) {
    const std::uint32_t* kept = sorted_slots_.data();
    std::int64_t* spare = sorted_nearest_.data();  // a gather cannot work in place
    thrust::gather(policy, kept, kept + unpicked, slots.nearest, spare);
    thrust::copy_n(policy, spare, unpicked, slots.nearest);
    thrust::gather(policy, kept, kept + unpicked, slots.positions, spare);
    thrust::copy_n(policy, spare, unpicked, slots.positions);
  });
}

}  // namespace divgroup::gpu
