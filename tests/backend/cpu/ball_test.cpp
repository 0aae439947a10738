#include "backend/ball.hpp"

#include <gtest/gtest.h>

#include "backend/cpu/coded_points.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/generators.hpp"

namespace divgroup::test {
namespace {

/// At most a panel of points, coded by one instruction set, and packed as picks.
class CodedPanel {
 public:
  CodedPanel(const RowSet& set, const cpu::Kernels& kernels)
      : points_(set.points()),
        offset_(kernels.code_offset),
        coded_(points_, kernels, team_, pulse_),
        panels_(coded_) {
    panels_.resize(1);
    panels_.pack(0, coded_.table().rows(all_));
    for (const std::uint32_t pick : all_) panels_.set_ball(pick, pick_ball(pick));
  }

  [[nodiscard]] std::span<const std::uint32_t> all() const { return all_; }
  [[nodiscard]] const cpu::CodedPoints& coded() const { return coded_; }
  [[nodiscard]] const Coded& terms(std::uint32_t row) const { return coded_.table().coded[row]; }
  [[nodiscard]] Ball pick_ball(std::uint32_t pick) const { return ball_of(terms(pick), 0); }

  [[nodiscard]] std::int32_t plain_product(std::uint32_t a, std::uint32_t b) const {
    const std::uint8_t* x = coded_.table().codes(a);
    const std::uint8_t* y = coded_.table().codes(b);
    std::int32_t sum = 0;
    for (std::size_t i = 0; i < points_.stride; ++i) {
      sum += static_cast<std::int8_t>(x[i] - offset_) * static_cast<std::int8_t>(y[i] - offset_);
    }
    return sum;
  }

  /// The loops' products of a row with every pick.
  [[nodiscard]] cpu::Touch products(std::uint32_t row) const {
    const cpu::Item item = {coded_.table().codes(row), {1, 0, -0x1p100F}, row};
    cpu::Touch touch = {};
    coded_.loops().touch_sets(panels_[0], {&item, all_.data(), 1}, &touch);
    return touch;
  }

  /// The picks that touch a ball around the row. Both loops must agree on them.
  [[nodiscard]] std::uint64_t touched(std::uint32_t row, const Ball& ball,
                                      const cpu::Touch& touch) const {
    const cpu::Item item = {coded_.table().codes(row), ball, row};
    std::uint64_t lanes = 0;
    coded_.loops().touch_each(panels_[0], {&item, all_.data(), 1}, &lanes);
    EXPECT_EQ(lanes, coded_.loops().touch_again(*panels_[0].balls, ball, touch.products));
    return lanes;
  }

 private:
  Points points_;
  int offset_;
  std::vector<std::uint32_t> all_ = cpu::first_indices(points_.size());
  ThreadTeam team_{1};
  Tick tick_ = ignore_tick;
  Pulse pulse_{tick_, 0};
  cpu::CodedPoints coded_;
  cpu::BallPanels panels_;
};

/// Calls `check(set, kernels)` for every shape, metric and instruction set. In few dimensions the
/// errors of the codes line up with the distance, which leaves the bound no slack.
template <class Check>
void for_each_coding(const Check& check) {
  Random random(1);
  for (const VectorShape shape : kOrderShapes) {
    for (const Metric metric : kMetrics) {
      for (const std::size_t dimensions : {1, 2, 50}) {
        const RowSet set(random, 19, dimensions, shape, metric);
        for (const cpu::Kernels* kernels : cpu::supported_kernels()) {
          SCOPED_TRACE(testing::Message()
                       << kernels->name << ", shape " << static_cast<int>(shape) << ", metric "
                       << static_cast<int>(metric) << ", " << dimensions << " wide");
          check(set, *kernels);
          if (testing::Test::HasFailure()) return;
        }
      }
    }
  }
}

TEST(BallBound, EachPairTouchesAtExactlyItsGap) {
  for_each_coding([](const RowSet& set, const cpu::Kernels& kernels) {
    const CodedPanel panel(set, kernels);
    for (const std::uint32_t row : panel.all()) {
      const cpu::Touch touch = panel.products(row);
      for (const std::uint32_t pick : panel.all()) {
        const Ball ball = panel.coded().ball(row, panel.coded().gap(row, pick));
        ASSERT_TRUE(may_touch(touch.products[pick], panel.pick_ball(pick), ball));
        ASSERT_TRUE(may_touch(touch.products[pick], ball, panel.pick_ball(pick)));
        const std::uint64_t lanes = panel.touched(row, ball, touch);
        ASSERT_TRUE(lanes >> pick & 1);
        ASSERT_EQ(lanes >> set.size(), 0) << "an empty lane touches";
      }
    }
  });
}

TEST(BallBound, TheReachFromCodesCoversTheGapAndItsNoise) {
  for_each_coding([](const RowSet& set, const cpu::Kernels& kernels) {
    const CodedPanel panel(set, kernels);
    const float noise = panel.coded().noise();
    for (const std::uint32_t row : panel.all()) {
      const cpu::Touch touch = panel.products(row);
      for (const std::uint32_t pick : panel.all()) {
        const double reach =
            reach_covering(touch.products[pick], panel.terms(row), panel.terms(pick), noise);
        ASSERT_GE(reach * reach, static_cast<double>(panel.coded().gap(row, pick)) + noise);
      }
    }
  });
}

TEST(BallBound, TheReachOfACosineGapCoversTheDistanceOfTheDirections) {
  Random random(3);
  const RowSet set(random, 60, 4, VectorShape::kNearCopies);
  const Points points = set.points();
  const float noise = gap_noise(false, points.stride);
  for (std::size_t pair = 0; pair < set.size() * set.size(); ++pair) {
    const std::int32_t* a = points.direction(pair / set.size(), nullptr);
    const std::int32_t* b = points.direction(pair % set.size(), nullptr);
    std::int64_t product = 0;
    std::int64_t squared = 0;
    for (std::size_t i = 0; i < points.stride; ++i) {
      product += std::int64_t{a[i]} * b[i];
      squared += std::int64_t{a[i] - b[i]} * (a[i] - b[i]);
    }
    const double reach = reach_of(cosine_gap(product), noise);
    ASSERT_GE(reach * reach, static_cast<double>(squared));
  }
}

TEST(BallBound, ASetIsTouchedWheneverOneOfItsMembersIs) {
  // Three members have the codes and the scale of the fourth, and the smallest of balls. So the
  // set's radius and offset must both come from the right one.
  for_each_coding([](const RowSet& set, const cpu::Kernels& kernels) {
    const CodedPanel panel(set, kernels);
    const cpu::CodedPoints& coded = panel.coded();
    cpu::BallPanels sets(coded);
    sets.resize(1);
    for (const std::uint32_t pick : panel.all()) {
      const std::uint32_t row = (pick + 1) % set.size();
      sets.pack(0, coded.table().rows({&pick, 1}));
      const std::size_t first = pick % cpu::kSetsInPanel;
      Coded exact = panel.terms(pick);
      exact.error = 0;
      for (std::size_t member = 0; member < 4; ++member) {
        sets.set_ball(first + member * cpu::kSetsInPanel,
                      member == pick % 4 ? coded.ball(pick, coded.gap(row, pick) / 4 + 1)
                                         : ball_of(exact, 0));
      }
      // Each ball reaches half of the way.
      const cpu::Item item = {coded.table().codes(row),
                              coded.ball(row, coded.gap(row, pick) / 4 + 1), row};
      cpu::Touch touch;
      ASSERT_EQ(coded.loops().touch_sets(sets[0], {&item, panel.all().data(), 1}, &touch),
                &touch + 1);
    }
  });
}

TEST(BallBound, DismissesPairsATenthBeyondTheReachHoweverCloseTheRowsCrowd) {
  Random random(2);
  for (const VectorShape shape : {VectorShape::kSpread, VectorShape::kCrowded}) {
    for (const Metric metric : kMetrics) {
      const RowSet set(random, kPanel, 100, shape, metric);
      for (const cpu::Kernels* kernels : cpu::supported_kernels()) {
        const CodedPanel panel(set, *kernels);
        const cpu::Touch touch = panel.products(0);
        for (const std::uint32_t pick : panel.all().subspan(1)) {
          const Ball ball = panel.coded().ball(0, panel.coded().gap(0, pick) / 121 * 100);
          EXPECT_FALSE(panel.touched(0, ball, touch) >> pick & 1) << kernels->name;
        }
      }
    }
  }
}

TEST(BallBound, ProductsAreExactWhereShortSumsAreFullest) {
  for (const std::size_t dimensions : {4, 124, 128, 132, 252, 256, 260, 516, 65'536}) {
    // Each row comes with its opposite, and one is zero, so that the centre is too. The patterns
    // fill both halves of a lane, either half, and the fewest values that saturate a half.
    std::vector<float> values(dimensions);
    const std::pair<std::size_t, std::size_t> patterns[] = {{0, 0}, {2, 0}, {2, 2}, {122, 0}};
    for (const auto& [mask, bits] : std::span(patterns).first(dimensions > 1000 ? 1 : 4)) {
      for (const float sign : {1.0F, -1.0F}) {
        for (std::size_t i = 0; i < dimensions; ++i)
          values.push_back((i & mask) == bits ? sign : 0);
      }
    }
    const RowSet set({values, dimensions}, Metric::kEuclidean);
    for (const cpu::Kernels* kernels : cpu::supported_kernels()) {
      const CodedPanel panel(set, *kernels);
      for (const std::uint32_t row : panel.all()) {
        const cpu::Touch touch = panel.products(row);
        for (const std::uint32_t pick : panel.all()) {
          ASSERT_EQ(touch.products[pick], panel.plain_product(row, pick))
              << kernels->name << ", " << dimensions << " wide";
        }
      }
    }
  }
}

}  // namespace
}  // namespace divgroup::test
