#include "sampling/direct/cloud_order.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace divgroup {
namespace {

using cpu::kCloudDimensions;
using cpu::kCloudFan;

constexpr unsigned kCurveBits = 4;  // for each axis
constexpr unsigned kCurveSide = 1 << kCurveBits;

/// More than float32 loses of a coordinate and of a box's side together.
constexpr float kBoxMargin = 256;

/// How far along the Hilbert curve a cell of the cube lies, by Skilling's method.
unsigned along_curve(std::array<unsigned, kCloudDimensions> cell) {
  for (unsigned bit = kCurveSide / 2; bit > 1; bit /= 2) {
    for (unsigned& x : cell) {
      const bool set = (x & bit) != 0;
      const unsigned flipped = (set ? ~0U : cell[0] ^ x) & (bit - 1);
      cell[0] ^= flipped;
      if (!set) x ^= flipped;
    }
  }
  unsigned along = 0;
  for (unsigned bit = kCurveBits; bit-- > 0;) {
    for (const unsigned x : cell) along = 2 * along + ((along ^ x >> bit) & 1);  // from Gray code
  }
  return along;
}

const auto& hilbert_curve() {
  static const auto kCurve = [] {
    std::array<std::uint16_t, std::size_t{1} << (3 * kCurveBits)> curve = {};
    for (unsigned cell = 0; cell < curve.size(); ++cell) {
      curve[cell] = static_cast<std::uint16_t>(along_curve(
          {cell / kCurveSide / kCurveSide, cell / kCurveSide % kCurveSide, cell % kCurveSide}));
    }
    return curve;
  }();
  return kCurve;
}

struct CloudBox {
  using Corner = std::int32_t __attribute__((vector_size(sizeof(CloudPoint))));

  explicit CloudBox(std::span<const CloudPoint> points)
      : low(std::bit_cast<Corner>(points.front())), high(low) {
    for (const CloudPoint& point : points) {
      const auto x = std::bit_cast<Corner>(point);
      low = x < low ? x : low;
      high = x > high ? x : high;
    }
  }

  Corner low;
  Corner high;
};

/// Farther than any real gap.
const double kUnmet = std::bit_cast<double>(Gap{3} << 61);

}  // namespace

/// A cell that holds many points is sorted in its turn, so a far point does no harm.
// NOLINTNEXTLINE(misc-no-recursion): each level at least halves the box
void CloudOrder::sort_along_curve(std::span<CloudPoint> points) {
  const CloudBox box(points);
  std::int64_t side = 0;
  for (std::size_t axis = 0; axis < kCloudDimensions; ++axis)
    side = std::max(side, std::int64_t{box.high[axis]} - box.low[axis]);
  if (side == 0) return;

  const auto& curve = hilbert_curve();
  const std::int64_t scale = (std::int64_t{kCurveSide} << 40) / (side + 1);
  const auto bits = std::min<unsigned>(3 * kCurveBits, std::bit_width(points.size()) - 3);
  std::vector<std::uint32_t> ends((std::size_t{1} << bits) + 1);
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::int64_t cell = 0;
    for (std::size_t axis = 0; axis < kCloudDimensions; ++axis) {
      cell = cell * kCurveSide +
             ((std::int64_t{points[i].coordinates[axis]} - box.low[axis]) * scale >> 40);
    }
    cells_[i] = curve[cell] >> (3 * kCurveBits - bits);
    ++ends[cells_[i] + 1];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for (std::size_t i = 0; i < points.size(); ++i) spare_[ends[cells_[i]]++] = points[i];
  std::copy_n(spare_.begin(), points.size(), points.begin());
  std::uint32_t begin = 0;
  for (const std::uint32_t end : ends) {
    if (end - begin > kCloudFan) sort_along_curve(points.subspan(begin, end - begin));
    begin = end;
  }
}

cpu::CloudTree CloudOrder::build(std::span<const CloudPoint> points) {
  leaves_.resize(divide_up(points.size(), kCloudFan));
  leaves_.back() = {};
  nodes_.assign(leaves_.size() / (kCloudFan - 1) + std::size(cpu::CloudTree{}.levels), {});
  cpu::CloudTree tree = {.leaves = leaves_.data(), .levels = {nodes_.data()}, .depth = 1};

  // The first pick reaches every child, and so fills in the nodes' lines.
  const auto enclose = [](cpu::CloudNode* level, std::size_t child, const auto& low_and_high) {
    cpu::CloudNode& node = level[child / kCloudFan];
    node.reach[child % kCloudFan] = INFINITY;
    for (std::size_t axis = 0; axis < kCloudDimensions; ++axis) {
      std::tie(node.low[axis][child % kCloudFan], node.high[axis][child % kCloudFan]) =
          low_and_high(axis);
    }
  };
  for (std::size_t index = 0; index < leaves_.size(); ++index) {
    const std::size_t first = index * kCloudFan;
    const auto members = points.subspan(first, std::min(kCloudFan, points.size() - first));
    cpu::CloudLeaf& leaf = leaves_[index];
    for (std::size_t lane = 0; lane < members.size(); ++lane) {
      const auto& [coordinates, position] = members[lane];
      slot_of_[position] = static_cast<std::uint32_t>(first + lane);
      leaf.line.gaps[lane] = kUnmet;
      leaf.line.precedences[lane] = kNone - position;
      for (std::size_t axis = 0; axis < kCloudDimensions; ++axis)
        leaf.coordinates[axis][lane % (kCloudFan / 2)][lane / (kCloudFan / 2)] = coordinates[axis];
    }
    enclose(tree.levels[0], index, [box = CloudBox(members)](std::size_t axis) {
      return std::pair(static_cast<float>(box.low[axis]) - kBoxMargin,
                       static_cast<float>(box.high[axis]) + kBoxMargin);
    });
  }
  for (std::size_t children = leaves_.size(); children > kCloudFan; ++tree.depth) {
    const cpu::CloudNode* below = tree.levels[tree.depth - 1];
    const std::size_t count = divide_up(children, kCloudFan);
    tree.levels[tree.depth] = tree.levels[tree.depth - 1] + count;
    for (std::size_t index = 0; index < count; ++index) {
      const std::size_t used = std::min(kCloudFan, children - index * kCloudFan);
      enclose(tree.levels[tree.depth], index, [&](std::size_t axis) {
        return std::pair(std::ranges::min(std::span(below[index].low[axis], used)),
                         std::ranges::max(std::span(below[index].high[axis], used)));
      });
    }
    children = count;
  }
  return tree;
}

Order CloudOrder::run(std::span<CloudPoint> points, const OrderTask& task, const Tick& tick) {
  constexpr std::size_t kPicksInTick = 4096;
  spare_.resize(points.size());
  cells_.resize(points.size());
  slot_of_.resize(points.size());
  if (points.size() > kCloudFan) sort_along_curve(points);
  const cpu::CloudTree tree = build(points);

  cpu::CloudBest best = {};
  for (std::size_t i = 0; i < task.start.size(); ++i) {
    if (i % kPicksInTick == 0) tick(0, task.limit);
    best = kernels_.pick_in_cloud(tree, slot_of_[task.start[i]]);
  }
  Order order;
  order.picks.reserve(task.limit);
  order.gaps.reserve(task.limit);
  while (order.picks.size() < task.limit && best.gap != 0) {
    const Gap gap = std::bit_cast<Gap>(best.gap) - cpu::kGapBias;
    if (gap <= task.radius) break;
    order.picks.push_back(kNone - static_cast<std::uint32_t>(best.precedence));
    order.gaps.push_back(gap);
    if (order.picks.size() % kPicksInTick == 0) tick(order.picks.size(), task.limit);
    best = kernels_.pick_in_cloud(tree, slot_of_[order.picks.back()]);
  }
  return order;
}

}  // namespace divgroup
