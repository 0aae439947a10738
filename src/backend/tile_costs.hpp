#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "backend/column_cost.hpp"
#include "support/rounding.hpp"

// What Backend::least_tile_costs takes and gives.
namespace divgroup {

using CountRow = std::span<const Term>;

/// A row's least cost in a tile.
struct TileCost {
  double cost = 0;
  std::uint32_t tile = 0;

  /// The lower tile wins a tie.
  [[nodiscard]] DIVGROUP_HOST_DEVICE bool beats(const TileCost& other) const {
    return cost < other.cost || (cost == other.cost && tile < other.tile);
  }
};

/// A cost, or eight bytes of tiles. So lists are compared as bytes.
using ListWord = double;

/// A row's *list* has its best tiles, the best first. So that little crosses a bus, it comes in
/// *blocks* of eight tiles: the cost of the first, and then each tile in as few bytes as the last
/// needs. What the tiles cannot fill is 0.
class ListFormat {
 public:
  static constexpr std::size_t kBlockTiles = sizeof(ListWord);

  explicit ListFormat(std::size_t tiles)
      : tiles_(tiles), bytes_(divide_up(std::bit_width(tiles), 8)) {}

  [[nodiscard]] DIVGROUP_HOST_DEVICE std::size_t tiles() const { return tiles_; }
  [[nodiscard]] DIVGROUP_HOST_DEVICE std::size_t words_in(std::size_t blocks) const {
    return blocks * (1 + bytes_);
  }
  [[nodiscard]] DIVGROUP_HOST_DEVICE std::size_t tiles_in(std::size_t blocks) const {
    return blocks * kBlockTiles < tiles_ ? blocks * kBlockTiles : tiles_;
  }

  DIVGROUP_HOST_DEVICE void write(ListWord* list, std::size_t rank, TileCost entry) const {
    ListWord* block = list + words_in(rank / kBlockTiles);
    if (rank % kBlockTiles == 0) *block = entry.cost;
    auto* bytes = reinterpret_cast<unsigned char*>(block + 1) + rank % kBlockTiles * bytes_;
    for (std::size_t at = 0; at < bytes_; ++at)
      bytes[at] = static_cast<unsigned char>(entry.tile >> 8 * at);
  }

  /// A tile, with the cost of its block's first.
  [[nodiscard]] DIVGROUP_HOST_DEVICE TileCost read(const ListWord* list, std::size_t rank) const {
    const ListWord* block = list + words_in(rank / kBlockTiles);
    const auto* bytes =
        reinterpret_cast<const unsigned char*>(block + 1) + rank % kBlockTiles * bytes_;
    std::uint32_t tile = 0;
    for (std::size_t at = 0; at < bytes_; ++at) tile |= std::uint32_t{bytes[at]} << 8 * at;
    return {*block, tile};
  }

 private:
  std::size_t tiles_;
  std::size_t bytes_;
};

/// A group's loads have changed by a list of terms, which ends with a count of 0. Counts are added
/// modulo 2^64, so they can take tokens away.
struct LoadChange {
  std::uint32_t group = 0;
  std::uint32_t first_term = 0;
};

/// The most rows in a task.
inline constexpr std::size_t kMostScreenedRows = 256;

/// A batch of rows to cost in every group. There is at least one, and none is empty.
struct TileCostTask {
  LoadsView loads;
  std::span<const CountRow> rows;

  /// The block at which each row's list starts, and the last one stops. Every block has a tile.
  std::span<const std::uint32_t> list_starts;

  bool is_first = true;  ///< Whether these are other loads than those of the last task.

  /// Otherwise, what has changed since that task began.
  std::span<const LoadChange> changes = {};
  std::span<const Term> changed_terms = {};

  /// If given, it is called on the calling thread before the back end waits for its work. It may
  /// change the loads, which the lists then do not show. It must not throw.
  std::function<void()> meanwhile = {};

  [[nodiscard]] ListFormat format() const { return ListFormat(loads.stride / kTileGroups); }
  [[nodiscard]] std::size_t list_words() const { return format().words_in(list_starts.back()); }

  /// Writes the start of `best`, which has at least listed_tiles(), as a row's list.
  void write_list(std::size_t row, std::span<const TileCost> best,
                  std::span<ListWord> lists) const {
    const ListFormat form = format();
    ListWord* list = &lists[form.words_in(list_starts[row])];
    std::fill_n(list, form.words_in(list_starts[row + 1] - list_starts[row]), 0);
    for (std::size_t rank = 0, size = listed_tiles(row); rank < size; ++rank)
      form.write(list, rank, best[rank]);
  }

  [[nodiscard]] std::size_t listed_tiles(std::size_t row) const {
    return format().tiles_in(list_starts[row + 1] - list_starts[row]);
  }
};

/// How to ask a back end for lists.
struct ScreenPace {
  std::size_t rows = kMostScreenedRows;  ///< More share more work, and need longer lists.
  bool overlaps = false;                 ///< Whether it works during TileCostTask::meanwhile.
};

}  // namespace divgroup
