#include "grouping/entropy/many_columns/tile_lists.hpp"

#include <algorithm>
#include <exception>
#include <utility>

namespace divgroup {

TileLists::TileLists(const LoadsView& view, Screening screen)
    : view_(view),
      screen_(std::move(screen)),
      format_(view.stride / kTileGroups),
      changed_in_(format_.tiles()),
      fell_in_(format_.tiles()) {}

// A list needs a tile for each of its row's picks, and for each pick before them that takes one of
// its best. How many do depends on the table, so lists grow while they cause misses.
void TileLists::choose_lengths(std::span<const EqualRows> runs, std::size_t picks_before) {
  if (!starts_.empty()) {
    const double missed = static_cast<double>(std::exchange(misses_, 0)) /
                          static_cast<double>(ListFormat::kBlockTiles * starts_.back());
    share_ = std::clamp(share_ * std::min(0.9 + missed / 4, 1.5), kLeastShare,
                        kLeastShare * static_cast<double>(format_.tiles()));
  }
  next_rows_.clear();
  next_starts_.assign(1, 0);
  for (const EqualRows& run : runs) {
    const auto spare =
        static_cast<std::size_t>(share_ * static_cast<double>(picks_before + run.picks + 16));
    const std::size_t tiles = std::min(format_.tiles(), run.picks + 1 + spare);
    next_rows_.push_back(run.row);
    next_starts_.push_back(next_starts_.back() +
                           static_cast<std::uint32_t>(divide_up(tiles, ListFormat::kBlockTiles)));
    picks_before += run.picks;
  }
  next_lists_.resize(format_.words_in(next_starts_.back()));
}

void TileLists::announce(std::span<const EqualRows> runs, const std::function<void()>& meanwhile) {
  // After many picks, lists from before them would be of no use.
  const bool overlaps = screen_.pace.overlaps && picks_ <= 4 * screen_.pace.rows;
  if (!overlaps) meanwhile();
  choose_lengths(runs, overlaps ? picks_ : 0);
  std::swap(log_, sent_);
  log_.changes.clear();
  log_.terms.clear();
  log_.last_row = {};
  TileCostTask task = {view_, next_rows_, next_starts_, ++now_ == 1, sent_.changes, sent_.terms};
  std::exception_ptr failure;
  if (overlaps) {
    task.meanwhile = [&] {
      try {
        meanwhile();
      } catch (...) {
        failure = std::current_exception();
      }
    };
  }
  screen_.list(task, next_lists_);
  if (failure) std::rethrow_exception(failure);

  lists_.swap(next_lists_);
  starts_.swap(next_starts_);
  picks_ = 0;
  for (const EqualRows& run : runs) picks_ += run.picks;
  listed_in_ = now_;
  std::erase_if(fallen_, [&](std::uint32_t tile) { return !has_fallen(tile); });
}

void TileLists::changed(CountRow row, std::span<const std::uint32_t> groups, bool removed) {
  if (removed || !std::ranges::equal(row, log_.last_row)) {
    for (const auto [column, count] : row) log_.terms.push_back({column, removed ? -count : count});
    log_.terms.emplace_back();
    log_.last_row = removed ? CountRow() : row;
  }
  const auto first_term = static_cast<std::uint32_t>(log_.terms.size() - row.size() - 1);
  for (const std::uint32_t group : groups) {
    log_.changes.push_back({group, first_term});
    const auto tile = static_cast<std::uint32_t>(group / kTileGroups);
    changed_in_[tile] = now_;
    if (!removed) continue;
    if (!has_fallen(tile)) fallen_.push_back(tile);
    fell_in_[tile] = now_;
  }
}

}  // namespace divgroup
