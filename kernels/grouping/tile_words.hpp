#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "backend/tile_costs.hpp"

// The host's half of tile_costs.cu, which needs no CUDA. Whatever crosses the bus is made of 64-bit
// words, so that one sum covers it all.
namespace divgroup::gpu {

using BusWord = unsigned long long;
static_assert(sizeof(BusWord) == sizeof(ListWord));

/// A GPU shares no work among rows, so its batches are small, which keeps their lists short.
inline constexpr ScreenPace kGpuScreenPace = {.rows = 64, .overlaps = true};

/// A word's share of the sum. The factor is odd, so no change of one word goes unseen.
DIVGROUP_HOST_DEVICE inline BusWord weighed(BusWord word, std::size_t index) {
  return word * (2 * index + 1);
}

/// The first words of the *output*. The lists follow.
enum TileVerdict : unsigned { kSumOfWords, kWrongTiles, kTilesUpToLast, kVerdictWords };

/// The *state* is the loads as integers, the weights, and the table of small costs.
inline std::size_t words_of_state(const LoadsView& view) {
  return view.columns * (view.stride + 1) + kSmallCounts * kSmallLoads;
}

/// Freeing waits for the device, so the input gets room for a long run of equal rows at once.
inline std::size_t room_for_input(std::size_t words, const LoadsView& view) {
  return 4 * (words + view.stride);
}

/// Packs what goes up, and keeps the sum that the GPU must find.
class TileWords {
 public:
  /// Writes a piece of the state. The pieces of a state come in order.
  void write_state(const LoadsView& view, std::size_t first, std::size_t count, std::byte* bytes);

  /// The *input*, valid until the next call. It holds in turn:
  ///   for each row and one more, where its terms start and, in the high half, its list;
  ///   the rows' terms and then the changed ones, as a column and a count each;
  ///   for each change, its group and, in the high half, its first term.
  std::span<const BusWord> input_of(const TileCostTask& task);

  /// Returns whether the output for the last input passed the checks.
  [[nodiscard]] bool read(std::span<const BusWord> output, std::span<ListWord> lists) const;

 private:
  std::vector<BusWord> input_;
  BusWord state_sum_ = 0;
  std::size_t listed_tiles_ = 0;
};

}  // namespace divgroup::gpu
