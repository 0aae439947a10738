#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/sampling/points.hpp"

namespace divgroup::gpu {

/// A panel of picks is four *sets*. In the screen, one lane holds a row's products with a set.
inline constexpr unsigned kSetSize = 16;
inline constexpr unsigned kSets = kPanel / kSetSize;

/// Picks by *slot*. A slot that holds none has zero codes and a ball that touches nothing.
struct PicksView {
  Pick* picks = nullptr;
  std::int8_t* codes = nullptr;
  Coded* coded = nullptr;
  Ball* balls = nullptr;
  Ball* set_balls = nullptr;  ///< Null unless each set has one scale. See may_touch().

  /// For each panel and dimension, the sum of the codes, each times its place_weight().
  std::uint32_t* sums = nullptr;
};

class PickPanels {
 public:
  /// With `in_sets`, the members of each set are coded again, at the greatest of their scales.
  PickPanels(Gpu& gpu, const PointsView& points, std::size_t most_picks, bool in_sets);

  [[nodiscard]] const PicksView& view() const { return view_; }

  /// Fills the panels from `first_panel` on, and marks the rows as picked if `picked`.
  void write(std::size_t first_panel, std::span<const Pick> picks, bool picked);

  /// The same for picks that are in PicksView::picks already. Without sets, some may be kNone.
  void encode(std::size_t first_panel, std::size_t count, bool picked);

 private:
  Gpu& gpu_;
  const PointsView& points_;
  DeviceArray<Pick> picks_;
  DeviceArray<std::int8_t> codes_;
  DeviceArray<Coded> coded_;
  DeviceArray<Ball> balls_;
  DeviceArray<Ball> set_balls_;
  DeviceArray<std::uint32_t> sums_;
  PicksView view_;
};

}  // namespace divgroup::gpu
