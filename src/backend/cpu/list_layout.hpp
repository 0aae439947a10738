#pragma once

#include <bit>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "backend/ball.hpp"
#include "backend/cpu/multiplier.hpp"
#include "support/sort_by_key.hpp"

namespace divgroup::cpu {

/// Where the picks of Multiplier::list_picks() go. Picks of like length lie side by side, so that
/// the one test of a set of them is nearly as tight as their own.
class ListLayout {
 public:
  /// The panels to write: from `first_panel` on, they hold these picks.
  struct Change {
    std::size_t first_panel = 0;
    std::vector<Pick> picks;
  };

  /// `coded(position)` gives what goes with a pick's codes.
  template <class CodedOf>
  Change add(std::span<const Pick> picks, const CodedOf& coded) {
    using Entry = std::pair<std::uint64_t, Pick>;  // a float that is not negative sorts as its bits
    std::vector<Entry> lengths;
    lengths.reserve(last_panel_.size() + picks.size());
    for (const auto part : {std::span<const Pick>(last_panel_), picks}) {
      for (const Pick& pick : part)
        lengths.emplace_back(std::bit_cast<std::uint32_t>(coded(pick.position).squared), pick);
    }
    Change change = {size_ / kPanel, {}};
    change.picks.reserve(lengths.size());
    for (const Entry& entry :
         sorted_by_key<Entry>(lengths, [](const Entry& one) { return one.first; }))
      change.picks.push_back(entry.second);
    size_ += picks.size();
    last_panel_.assign(change.picks.end() - static_cast<std::ptrdiff_t>(size_ % kPanel),
                       change.picks.end());
    return change;
  }

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::size_t size_ = 0;
  std::vector<Pick> last_panel_;  // if it is not whole
};

}  // namespace divgroup::cpu
