#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/multiplier.hpp"
#include "backend/simd.hpp"
#include "support/large_vector.hpp"
#include "support/prefetch.hpp"
#include "support/rounding.hpp"

namespace divgroup::cpu {

static_assert(kLanesInPanel == kPanel);

/// Rows of shifted codes, one after another. Different threads may write different rows.
class CodeTable {
 public:
  CodeTable(std::size_t rows, std::size_t stride)
      : coded(rows), stride_(stride), codes_(rows * stride + kFloatStep) {
    std::fill_n(codes_.end() - kFloatStep, kFloatStep, 0);
  }

  [[nodiscard]] const std::uint8_t* codes(std::size_t row) const { return &codes_[row * stride_]; }
  std::uint8_t* codes(std::size_t row) { return &codes_[row * stride_]; }

  [[nodiscard]] CodeRows rows(std::span<const std::uint32_t> rows) const {
    return {codes_.data(), stride_, rows.data(), rows.size()};
  }

  LargeVector<Coded> coded;

 private:
  std::size_t stride_;
  LargeVector<std::uint8_t> codes_;
};

/// What points are shifted by before they are rounded. Any point would be correct.
struct Centre {
  std::vector<float> values;
  float length = 0;
};

/// The points, and their codes by position.
class CodedPoints {
 public:
  CodedPoints(const Points& points, const Kernels& kernels, ThreadTeam& team, const Pulse& pulse);

  [[nodiscard]] std::size_t stride() const { return points_.stride; }
  [[nodiscard]] const OrderLoops& loops() const { return kernels_.order; }
  [[nodiscard]] const CodeTable& table() const { return table_; }

  /// Room for a row of floats, as the loops take it.
  [[nodiscard]] LargeVector<float> float_row() const {
    LargeVector<float> zeros(round_up(stride(), kFloatStep), 0);
    return zeros;
  }

  /// Codes a point into a row of a table. `values` is a float_row().
  void encode(std::uint32_t position, float least_scale, std::span<float> values, CodeTable& into,
              std::size_t row) const;

  [[nodiscard]] float noise() const { return noise_; }

  /// The ball that a pick must touch to come within `gap` of the point.
  [[nodiscard]] Ball ball(std::uint32_t position, Gap gap) const {
    return ball_of(table_.coded[position], reach_of(gap, noise_));
  }

  [[nodiscard]] Gap gap(std::uint32_t a, std::uint32_t b) const {
    if (!points_.euclidean()) return loops().cosine_gap(points_[a], points_[b], stride());
    return loops().euclidean_gap(points_[a], points_.factors[a], points_[b], points_.factors[b],
                                 stride());
  }

  /// Starts to fetch a point. The processor takes up the rest of a long one by itself.
  void prefetch(std::uint32_t position) const {
    divgroup::prefetch(points_[position], 4 * std::min<std::size_t>(stride(), 128));
  }

  /// Writes gap() of each pair, fetching the later ones' rows meanwhile.
  void measure(std::span<const Pair> pairs, Gap* gaps) const;

 private:
  const Points& points_;
  const Kernels& kernels_;
  float noise_;
  Centre centre_;
  CodeTable table_;
};

/// Panels of balls. Different threads may write different panels.
class BallPanels {
 public:
  explicit BallPanels(const CodedPoints& points)
      : loops_(points.loops()),
        quads_(points.stride() / 4),
        words_(kPanel * (quads_ + divide_up(quads_, loops_.run_quads))) {}

  [[nodiscard]] std::size_t size() const { return balls_.size(); }

  /// Takes only address space, so that growing copies nothing.
  void reserve(std::size_t panels) { codes_.reserve(panels * words_); }

  /// Keeps the first panels. New ones are undefined until they are packed.
  void resize(std::size_t panels) {
    codes_.resize(panels * words_);
    balls_.resize(panels);
  }

  /// Fills a panel with 1 to kPanel rows. Its balls touch nothing until they are set.
  void pack(std::size_t panel, const CodeRows& rows) {
    loops_.pack(rows, &codes_[panel * words_]);
    for (std::size_t lane = 0; lane < kPanel; ++lane) set_ball(panel * kPanel + lane, {});
  }

  /// A *slot* is a lane, counted over all the panels.
  void set_ball(std::size_t slot, const Ball& ball) {
    LaneBalls& balls = balls_[slot / kPanel];
    balls.scales[slot % kPanel] = ball.scale;
    balls.radii[slot % kPanel] = ball.radius;
    balls.offsets[slot % kPanel] = ball.offset;
  }

  [[nodiscard]] Ball ball(std::size_t slot) const {
    const LaneBalls& balls = balls_[slot / kPanel];
    return {balls.scales[slot % kPanel], balls.radii[slot % kPanel], balls.offsets[slot % kPanel]};
  }

  [[nodiscard]] BallPanel operator[](std::size_t panel) const { return before(panel, size()); }

  /// The panel, while `next` is fetched if there is such a one.
  [[nodiscard]] BallPanel before(std::size_t panel, std::size_t next) const {
    if (next < size()) prefetch(&balls_[next], sizeof(LaneBalls));
    return {&codes_[panel * words_], &balls_[panel], quads_,
            &codes_[(next < size() ? next : panel) * words_]};
  }

 private:
  const OrderLoops& loops_;
  std::size_t quads_;
  std::size_t words_;  // in a panel
  LargeVector<std::uint32_t> codes_;
  LargeVector<LaneBalls> balls_;
};

/// Calls `use(lane)` for each bit that is set, from the lowest.
template <class Use>
void for_each_lane(std::uint64_t lanes, const Use& use) {
  for (; lanes != 0; lanes &= lanes - 1) use(static_cast<std::uint32_t>(__builtin_ctzll(lanes)));
}

/// 0, 1, 2 and so on.
std::vector<std::uint32_t> first_indices(std::size_t count);

}  // namespace divgroup::cpu
