#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace divgroup {

/// A tournament that knows the group of least load, and the lowest among equals.
class LightestGroup {
 public:
  /// Watches `loads`, which must outlive it.
  explicit LightestGroup(std::span<const std::uint64_t> loads)
      : loads_(loads), winners_(2 * loads.size()) {
    for (std::uint32_t group = 0; group < loads.size(); ++group) {
      winners_[loads.size() + group] = group;
    }
    for (std::size_t node = loads.size() - 1; node > 0; --node) play(node);
  }

  [[nodiscard]] std::uint32_t get() const { return winners_[1]; }

  /// Call this after a group's load has changed.
  void update(std::uint32_t group) {
    for (std::size_t node = (loads_.size() + group) / 2; node > 0; node /= 2) play(node);
  }

 private:
  void play(std::size_t node) {
    const std::uint32_t a = winners_[2 * node];
    const std::uint32_t b = winners_[2 * node + 1];
    winners_[node] = loads_[a] < loads_[b] || (loads_[a] == loads_[b] && a < b) ? a : b;
  }

  std::span<const std::uint64_t> loads_;
  std::vector<std::uint32_t> winners_;
};

}  // namespace divgroup
