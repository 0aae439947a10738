#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "backend/ball.hpp"
#include "backend/cpu/multiplier.hpp"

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
    std::vector<std::pair<float, Pick>> by_length;
    by_length.reserve(last_panel_.size() + picks.size());
    for (const auto part : {std::span<const Pick>(last_panel_), picks}) {
      for (const Pick& pick : part) by_length.emplace_back(coded(pick.position).squared, pick);
    }
    std::ranges::stable_sort(by_length, {}, [](const auto& entry) { return entry.first; });
    Change change = {size_ / kPanel, {}};
    change.picks.reserve(by_length.size());
    for (const auto& entry : by_length) change.picks.push_back(entry.second);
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
