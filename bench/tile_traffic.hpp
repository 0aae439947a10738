#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "grouping/entropy/many_columns/chooser.hpp"
#include "kernels/grouping/tile_words.hpp"

namespace divgroup::bench {

/// What the CUDA back end would do for the tasks of a search, counted from those tasks. A test
/// holds it to the emulator's counters, on loads that fit the pinned buffers.
class TileTraffic {
 public:
  std::size_t launches = 0;
  std::size_t waits = 0;
  std::size_t allocations = 0;
  std::size_t uploaded_bytes = 0;
  std::size_t downloaded_bytes = 0;

  /// Runs a task as the CUDA back end does, with `stand_in` for the GPU. The packing and unpacking
  /// are that back end's own, so they take the host as long.
  void run(const TileCostTask& task, std::span<ListWord> lists,
           const decltype(Screening::list)& stand_in) {
    start(task);
    TileCostTask alone = task;
    alone.meanwhile = nullptr;
    stand_in(alone, lists);
    if (task.meanwhile) task.meanwhile();
    finish(lists);
  }

 private:
  void start(const TileCostTask& task) {
    constexpr std::size_t kPinnedWords = (16 << 20) / sizeof(gpu::BusWord);
    if (task.is_first) {
      const std::size_t size = gpu::words_of_state(task.loads);
      if (size > state_room_) ++allocations;
      state_room_ = std::max(state_room_, size);
      pinned_.resize(std::min(size, kPinnedWords) * sizeof(gpu::BusWord));
      for (std::size_t first = 0; first < size; first += kPinnedWords) {
        words_.write_state(task.loads, first, std::min(size - first, kPinnedWords), pinned_.data());
        if (first >= 2 * kPinnedWords) ++waits;
      }
      uploaded_bytes += size * sizeof(gpu::BusWord);
    }
    const std::span<const gpu::BusWord> input = words_.input_of(task);
    if (input.size() > input_room_) {
      ++allocations;
      input_room_ = gpu::room_for_input(input.size(), task.loads);
    }
    pinned_.resize(std::max(pinned_.size(), input.size_bytes()));
    std::memcpy(pinned_.data(), input.data(), input.size_bytes());
    uploaded_bytes += input.size_bytes();
    launches += task.is_first || task.changes.empty() ? 4 : 5;
  }

  void finish(std::span<ListWord> lists) {
    output_.resize(gpu::kVerdictWords + lists.size());
    std::memcpy(&output_[gpu::kVerdictWords], lists.data(), lists.size_bytes());
    static_cast<void>(words_.read(output_, lists));  // no GPU has found their sum
    downloaded_bytes += output_.size() * sizeof(gpu::BusWord);
    ++waits;
  }

  gpu::TileWords words_;
  std::vector<std::byte> pinned_;
  std::vector<gpu::BusWord> output_;
  std::size_t state_room_ = 0;
  std::size_t input_room_ = 0;
};

}  // namespace divgroup::bench
