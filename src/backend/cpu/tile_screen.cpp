#include "backend/cpu/tile_screen.hpp"

#include <algorithm>
#include <utility>

namespace divgroup::cpu {
namespace {

/// Returns the `size` best tiles, the best first. There is room for all in `costs` and `best`.
std::span<const TileCost> best_tiles(std::span<const double> least, std::size_t size, double* costs,
                                     TileCost* best) {
  // The least of every so many tiles give a limit that `size` tiles reach, and few others.
  const std::size_t width = std::min(least.size(), 2 * size);
  std::copy_n(least.data(), width, costs);
  for (std::size_t first = width; first < least.size(); first += width) {
    const std::size_t count = std::min(width, least.size() - first);
    for (std::size_t at = 0; at < count; ++at) costs[at] = std::min(costs[at], least[first + at]);
  }
  std::nth_element(costs, costs + size - 1, costs + width);
  const double limit = costs[size - 1];
  std::size_t found = 0;
  for (std::uint32_t tile = 0; tile < least.size(); ++tile) {
    best[found] = {least[tile], tile};
    found += least[tile] < limit ? 1 : 0;
  }
  std::stable_sort(best, best + found, [](TileCost a, TileCost b) { return a.cost < b.cost; });
  for (std::uint32_t tile = 0; found < size; ++tile) {
    best[found] = {least[tile], tile};
    found += least[tile] == limit ? 1 : 0;
  }
  return {best, size};
}

}  // namespace

LoadsView TileScreen::update_copy(const TileCostTask& task) {
  LoadsView view = task.loads;
  if (task.is_first) {
    loads_.resize(view.columns * view.stride);
    small_.resize(loads_.size());
    team_.run_ranges(loads_.size(), kHugePage, [&](std::size_t begin, std::size_t end, unsigned) {
      std::copy(view.loads + begin, view.loads + end, &loads_[begin]);
      std::copy(view.small + begin, view.small + end, &small_[begin]);
    });
  } else {
    const auto change_groups = [&](std::size_t begin, std::size_t end, unsigned) {
      for (const auto [group, first_term] : task.changes) {
        if (group < begin || group >= end) continue;
        for (const Term* term = &task.changed_terms[first_term]; term->count != 0; ++term) {
          const std::size_t cell = term->column * view.stride + group;
          loads_[cell] += static_cast<double>(static_cast<std::int64_t>(term->count));
          small_[cell] = small_load(loads_[cell]);
        }
      }
    };
    team_.run_ranges(view.stride, divide_up(view.stride, team_.size()), change_groups);
  }
  view.loads = loads_.data();
  view.small = small_.data();
  return view;
}

void TileScreen::run(const TileCostTask& task, std::span<ListWord> lists) {
  constexpr std::size_t kRowsPerTask = 8;
  const std::size_t tiles = task.format().tiles();
  // With 16, a row's results fill cache lines of their own.
  const std::size_t tiles_per_task = std::clamp<std::size_t>(tiles / 4 / team_.size(), 1, 16);
  const bool overlaps = pace().overlaps;
  const LoadsView view = overlaps ? update_copy(task) : task.loads;
  const RowBatch batch = shared_.of(task.rows);
  least_.resize(batch.rows * tiles);
  const auto room_of = [&](unsigned thread) -> Room& {
    Room& room = rooms_[thread];
    room.costs.resize(std::max({room.costs.size(), batch.term_count * kTileGroups, tiles}));
    room.best.resize(tiles);
    return room;
  };
  bool is_due = task.meanwhile != nullptr;
  team_.run_ranges(tiles, tiles_per_task, [&](std::size_t begin, std::size_t end, unsigned thread) {
    if (overlaps && thread == 0 && std::exchange(is_due, false)) task.meanwhile();
    double* room = room_of(thread).costs.data();
    for (std::size_t tile = begin; tile < end; ++tile)
      loops_.least_costs_in_tile(view, batch, tile, room, least_.data());
  });
  if (is_due) task.meanwhile();
  team_.run_ranges(
      batch.rows, kRowsPerTask, [&](std::size_t row, std::size_t end, unsigned thread) {
        for (Room& room = room_of(thread); row < end; ++row) {
          task.write_list(row,
                          best_tiles({&least_[row * tiles], tiles}, task.listed_tiles(row),
                                     room.costs.data(), room.best.data()),
                          lists);
        }
      });
}

}  // namespace divgroup::cpu
