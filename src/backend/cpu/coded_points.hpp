#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "backend/cpu/multiplier.hpp"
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

/// What a thread needs to code a point.
struct EncodingRoom {
  LargeVector<float> values;
  LargeVector<std::int32_t> direction;
};

/// What points are shifted by before they are rounded. Any point would be correct.
struct Centre {
  std::vector<float> values;
  float length = 0;
};

/// The points, as one *frame* sees them: coded around its centre. Frames share one table by
/// position, in which each point has the codes of the frame that *holds* it.
class CodedPoints {
 public:
  static constexpr std::size_t kMostFrames = 256;

  /// Frame 0, which holds all the points.
  CodedPoints(const Points& points, const Kernels& kernels, ThreadTeam& team, const Pulse& pulse);

  /// The next frame. It takes these rows from `outer`, and codes them around their own median.
  CodedPoints(const CodedPoints& outer, std::span<const std::uint32_t> rows, ThreadTeam& team,
              const Pulse& pulse);

  /// kMostFrames for a guest, which no frame holds.
  [[nodiscard]] std::size_t frame_of(std::uint32_t position) const {
    if (position >= own_) return kMostFrames;
    return shared_->frame_of.empty() ? 0 : shared_->frame_of[position];
  }
  [[nodiscard]] bool holds(std::uint32_t position) const { return frame_of(position) == frame_; }
  [[nodiscard]] bool outermost() const { return frame_ == 0; }

  /// Whether this frame's rows are so near one another that cosine's noise matters. See Lift.
  [[nodiscard]] bool noisy() const { return noisy_; }

  /// Half the point's gap to itself. Only a noisy frame may ask.
  [[nodiscard]] Gap own_noise(std::uint32_t position) const {
    return position < own_ ? shared_->own_noise[position] : gap(position, position) / 2;
  }

  [[nodiscard]] std::size_t stride() const { return points_.stride; }
  [[nodiscard]] const OrderLoops& loops() const { return kernels_.order; }
  [[nodiscard]] const CodeTable& table() const { return shared_->table; }

  /// Room for a row of floats, as the loops take it.
  [[nodiscard]] LargeVector<float> float_row() const {
    LargeVector<float> zeros(round_up(stride(), kFloatStep), 0);
    return zeros;
  }

  [[nodiscard]] EncodingRoom encoding_room() const {
    return {float_row(), LargeVector<std::int32_t>(stride())};
  }

  /// Codes a point into a row of a table.
  void encode(std::uint32_t position, float least_scale, EncodingRoom& room, CodeTable& into,
              std::size_t row) const;

  /// The same at the point's own scale, which is a copy if this frame holds it.
  void fetch(std::uint32_t position, EncodingRoom& room, CodeTable& into, std::size_t row) const;

  /// What goes with the codes that fetch() writes.
  [[nodiscard]] Coded coded(std::uint32_t position) const;

  [[nodiscard]] float noise() const { return noise_; }

  /// The ball that a pick must touch to come within `gap` of the point.
  [[nodiscard]] Ball ball(std::uint32_t position, Gap gap) const {
    return ball_of(table().coded[position], reach_of(gap, noise_));
  }

  [[nodiscard]] Gap gap(std::uint32_t a, std::uint32_t b) const {
    return gap_between(kernels_, points_, a, b);
  }

  void prefetch(std::uint32_t position) const {
    points_.directions.prefetch(points_.row(position));
  }

  /// Writes gap() of each pair, fetching the later ones' rows meanwhile.
  void measure(std::span<const Pair> pairs, Gap* gaps) const;

 private:
  struct Shared {
    Shared(std::size_t points, std::size_t stride) : table(points, stride) {}

    CodeTable table;
    std::size_t frames = 1;
    std::vector<std::uint8_t> frame_of;  // empty while there is one frame
    std::vector<Gap> own_noise;          // empty while no frame is noisy
  };

  void find_own_noise(ThreadTeam& team);

  const Points& points_;
  const Kernels& kernels_;
  std::size_t own_ = points_.own();
  float noise_;
  std::shared_ptr<Shared> shared_;
  std::size_t frame_ = 0;
  bool noisy_ = false;
  Centre centre_;                     // of frame 0
  std::vector<double> whole_centre_;  // of any other, in whole numbers
};

/// Turns gaps into reaches for some picks, and takes cosine's noise out of the bound in a noisy
/// frame. With h for own_noise(), a gap is exactly |x - p|^2 + h_x + h_p. Let H be the least h of
/// the picks that the frame holds. Give each pick one more coordinate, the root of h_p - H, in
/// which the rows have 0. Then the gap, less the row's *base* h_x + H, is exactly the squared
/// distance. Products stay as they are, and the new coordinate has no error, so ball.hpp's bound
/// holds with no noise. A pick's `squared` has one more rounding, which is within its margin.
///
/// A pick from elsewhere may have h_p < H. It comes within a reach r only if |x - p|^2 is at most
/// r^2 + H - h_p, so the root of H - h_p is added to its error instead.
class Lift {
 public:
  explicit Lift(const CodedPoints& points)
      : points_(&points), lifted_(points.noisy()), least_(static_cast<Gap>(points.noise())) {}

  /// Call this with all the picks before the rest. Returns whether this one sets H.
  bool admit(std::uint32_t pick) {
    if (!lifted_ || !points_->holds(pick) || points_->own_noise(pick) >= least_) return false;
    least_ = points_->own_noise(pick);
    return true;
  }

  [[nodiscard]] Coded of_pick(std::uint32_t pick, Coded coded) const {
    if (!lifted_) return coded;
    const auto excess = static_cast<float>(points_->own_noise(pick) - least_);
    if (excess >= 0) {
      coded.squared += excess;
    } else {
      coded.error = (coded.error + std::sqrt(-excess)) * (1 + 0x1p-21F);
    }
    return coded;
  }

  [[nodiscard]] float noise() const { return lifted_ ? 0 : points_->noise(); }

  [[nodiscard]] Gap base(std::uint32_t row) const {
    return lifted_ ? points_->own_noise(row) + least_ : 0;
  }

  /// A gap, less the row's base. It is at least 0.
  [[nodiscard]] Gap above_base(std::uint32_t row, Gap gap) const {
    return std::max<Gap>(0, std::clamp(gap, -kBeyond, kBeyond) - base(row));
  }

  [[nodiscard]] float reach(std::uint32_t row, Gap gap) const {
    return reach_of(above_base(row, gap), noise());
  }

 private:
  static constexpr Gap kBeyond = Gap{3} << 61;  // any real gap, yet far from overflow

  const CodedPoints* points_;
  bool lifted_;
  Gap least_;  // H; before any pick, more than every h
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
