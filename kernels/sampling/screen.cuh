#pragma once

#include "kernels/runtime/warp.cuh"
#include "kernels/sampling/screen.hpp"

// How the kernels read a ScreenJob.
namespace divgroup::gpu {

// The weights of Status::checksum. All are odd, and no two rows or places in a panel share one.
__device__ inline std::uint32_t row_weight(unsigned row) { return 2 * row * 0x9e3779b1U + 1; }
__device__ inline std::uint32_t set_weight(unsigned set) { return kPanel * set + 1; }
__device__ inline std::uint32_t member_weight(unsigned member) { return 2 * member + 1; }
__device__ inline std::uint32_t place_weight(unsigned place) {
  return set_weight(place / kSetSize) * member_weight(place % kSetSize);
}

__device__ inline const std::int8_t* row_codes(const ScreenJob& job, unsigned row) {
  return job.row_codes + std::size_t{job.rows == nullptr ? row : job.rows[row]} * job.code_stride;
}

__device__ inline const std::int8_t* slot_codes(const ScreenJob& job, std::uint32_t slot) {
  return job.picks.codes + std::size_t{slot} * job.code_stride;
}

__device__ inline std::uint32_t& word_of(const ScreenJob& job, unsigned row, unsigned word,
                                         unsigned set) {
  return job.bits[(std::size_t{row} * job.words() + word) * kSets + set];
}

/// The picks that one block meets.
struct BlockPicks {
  __device__ BlockPicks(const ScreenJob& job, unsigned block) : begin(job.begin), end(job.end) {
    if (job.first_panels != nullptr && job.first_panels[block] > begin)
      begin = job.first_panels[block];
    if (job.lists == nullptr) return;
    list = job.lists + std::size_t{block} * job.end * kPanel;
    list_size = job.list_sizes[block];
    end = (list_size + kPanel - 1) / kPanel;
  }

  /// Keeps `count` of the job's panels, from the one that is `first` after its beginning.
  __device__ void keep(const ScreenJob& job, unsigned first, unsigned count) {
    first += job.begin;
    begin = begin > first ? begin : first;
    end = end < first + count ? end : first + count;
  }

  /// kNone past the end of a list.
  [[nodiscard]] __device__ std::uint32_t slot(unsigned panel, unsigned place) const {
    const unsigned index = panel * kPanel + place;
    if (list == nullptr) return index;
    return index < list_size ? list[index] : kNone;
  }

  unsigned begin;
  unsigned end;
  const std::uint16_t* list = nullptr;
  unsigned list_size = 0;
};

/// Puts a set's bits in their place in a word.
__device__ inline std::uint32_t field_of(const ScreenJob& job, unsigned panel, unsigned touched) {
  const unsigned field = job.bits_per_set == 1 ? (touched != 0 ? 1 : 0) : touched;
  return field << ((panel - job.begin) * job.bits_per_set % 32);
}

/// A whole warp calls `use(panel, set, members)` for each set that the row may touch, where
/// `members` has a bit for each of its picks that may.
template <class Use>
__device__ void for_each_flagged_set(const ScreenJob& job, unsigned row, const Use& use) {
  const BlockPicks picks(job, row / job.block_rows);
  if (picks.begin >= picks.end) return;
  const unsigned end = ((picks.end - 1 - job.begin) / job.panels_per_word() + 1) * kSets;
  for (unsigned first = (picks.begin - job.begin) / job.panels_per_word() * kSets; first < end;
       first += kWarpSize) {
    const unsigned mine = first + lane_index();
    const std::uint32_t my_word = mine < end ? word_of(job, row, mine / kSets, mine % kSets) : 0;
    for (unsigned lanes = __ballot_sync(kAllLanes, my_word != 0); lanes != 0; lanes &= lanes - 1) {
      const unsigned entry = first + lowest_bit(lanes);
      for (std::uint32_t word = __shfl_sync(kAllLanes, my_word, lowest_bit(lanes)); word != 0;) {
        const unsigned field = lowest_bit(word) / job.bits_per_set;
        const unsigned shift = field * job.bits_per_set;
        use(job.begin + entry / kSets * job.panels_per_word() + field, entry % kSets,
            job.bits_per_set == 1 ? 0xffff : word >> shift & 0xffff);
        word &= ~(((1U << job.bits_per_set) - 1) << shift);
      }
    }
  }
}

/// A block for each block of rows and each part of the panels.
inline dim3 grid_of(const ScreenJob& job) {
  return {blocks_for(job.row_count, job.block_rows),
          blocks_for(job.end - job.begin, job.part_panels())};
}

}  // namespace divgroup::gpu
