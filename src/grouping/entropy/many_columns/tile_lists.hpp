#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "grouping/entropy/many_columns/chooser.hpp"

namespace divgroup {

/// Has a back end list the best tiles of the next batch's rows while this batch is placed, and
/// knows which tiles have changed since their lists were made.
class TileLists {
 public:
  TileLists(const LoadsView& view, Screening screen);

  /// As in Chooser.
  void announce(std::span<const EqualRows> runs, const std::function<void()>& meanwhile);
  void changed(CountRow row, std::span<const std::uint32_t> groups, bool removed);

  /// A list was too short, and a tile that is not on it had to be priced.
  void note_miss() { ++misses_; }

  [[nodiscard]] std::size_t size(std::size_t row) const {
    return format_.tiles_in(starts_[row + 1] - starts_[row]);
  }

  /// A tile of a row's list, and no more than it cost then.
  [[nodiscard]] TileCost entry(std::size_t row, std::size_t rank) const {
    return format_.read(&lists_[format_.words_in(starts_[row])], rank);
  }

  [[nodiscard]] bool has_changed(std::size_t tile) const { return changed_in_[tile] >= listed_in_; }

  /// The tiles that have lost a row.
  [[nodiscard]] std::span<const std::uint32_t> fallen() const { return fallen_; }

 private:
  /// Under `context`, few rows then run past their lists.
  static constexpr double kLeastShare = 0.32;

  struct Log {
    std::vector<LoadChange> changes;
    std::vector<Term> terms;
    CountRow last_row;  ///< Its terms are the last, if it was added.
  };

  [[nodiscard]] bool has_fallen(std::size_t tile) const { return fell_in_[tile] >= listed_in_; }
  void choose_lengths(std::span<const EqualRows> runs, std::size_t picks_before);

  LoadsView view_;
  Screening screen_;
  ListFormat format_;

  std::vector<ListWord> lists_;
  std::vector<std::uint32_t> starts_;
  std::size_t picks_ = 0;  // that the listed rows will ask for
  std::vector<CountRow> next_rows_;
  std::vector<ListWord> next_lists_;
  std::vector<std::uint32_t> next_starts_;

  double share_ = kLeastShare;  // of the picks before a row's own, that its list has tiles for
  std::size_t misses_ = 0;

  // Time is counted in the tasks that have begun.
  std::uint32_t now_ = 0;
  std::uint32_t listed_in_ = 0;
  std::vector<std::uint32_t> changed_in_;
  std::vector<std::uint32_t> fell_in_;
  std::vector<std::uint32_t> fallen_;
  Log log_;
  Log sent_;
};

}  // namespace divgroup
