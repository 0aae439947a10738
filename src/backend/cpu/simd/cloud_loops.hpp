#pragma once

#include "backend/cpu/simd/lanes.hpp"

namespace divgroup::cpu {

/// Farthest-first among points of three coordinates, with a point in each lane. Gaps are exact.
template <class Isa>
struct CloudLoops : Lanes<Isa> {
  using L = Lanes<Isa>;
  using typename L::Floats;
  using typename L::Ints;
  using Words = typename VectorOf<std::uint32_t, sizeof(Ints)>::Type;
  using Longs = typename VectorOf<std::int64_t, sizeof(Ints)>::Type;
  using Doubles = typename VectorOf<double, sizeof(Ints)>::Type;
  static constexpr std::size_t kWide = L::kLanes / 2;
  static constexpr std::size_t kVectors = kCloudFan / kWide;

  struct NewPick {
    std::size_t slot;
    Words whole[kCloudDimensions];
    Floats rounded[kCloudDimensions];
  };

  /// The square of each lane's low half, as a signed number.
  static Longs square_low(Longs values) {
    if constexpr (requires { Isa::square_low(values); }) {
      return Isa::square_low(values);
    } else {
      const Longs low = values << 32 >> 32;
      return low * low;
    }
  }

  /// The greatest of all the vectors' lanes, in every lane.
  [[gnu::always_inline]] static Doubles greatest_of(const Doubles (&vectors)[kVectors]) {
    Doubles halves[2] = {vectors[0], vectors[1]};
#pragma GCC unroll 16
    for (std::size_t i = 2; i < kVectors; ++i)
      halves[i % 2] = L::greater(halves[i % 2], vectors[i]);
    Doubles most = L::greater(halves[0], halves[1]);
    if constexpr (kWide == 8) {
      most = L::greater(most, __builtin_shufflevector(most, most, 4, 5, 6, 7, 0, 1, 2, 3));
      most = L::greater(most, __builtin_shufflevector(most, most, 2, 3, 0, 1, 6, 7, 4, 5));
      return L::greater(most, __builtin_shufflevector(most, most, 1, 0, 3, 2, 5, 4, 7, 6));
    } else if constexpr (kWide == 4) {
      most = L::greater(most, __builtin_shufflevector(most, most, 2, 3, 0, 1));
      return L::greater(most, __builtin_shufflevector(most, most, 1, 0, 3, 2));
    } else {
      return L::greater(most, __builtin_shufflevector(most, most, 1, 0));
    }
  }

  [[gnu::always_inline]] static CloudBest foremost(const Doubles (&gaps)[kVectors],
                                                   const double* precedences) {
    const Doubles most = greatest_of(gaps);
    Doubles tied[kVectors];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kVectors; ++i)
      tied[i] = Doubles(Longs(gaps[i] == most) & L::template load<Longs>(precedences + i * kWide));
    return {most[0], greatest_of(tied)[0]};
  }

  [[gnu::always_inline]] static CloudBest meet_leaf(CloudLeaf& leaf, const NewPick& pick) {
    using Unsigned = typename VectorOf<std::uint64_t, sizeof(Ints)>::Type;
    Doubles gaps[kVectors];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kVectors / 2; ++i) {
      Longs sums[2] = {Longs{} + kGapBias, Longs{} + kGapBias};
#pragma GCC unroll 3
      for (std::size_t axis = 0; axis < kCloudDimensions; ++axis) {
        // A step of 2^31 wraps round, and squares alike.
        const Words steps =
            L::template load<Words>(&leaf.coordinates[axis][i * kWide]) - pick.whole[axis];
        sums[0] += square_low(Longs(steps));
        sums[1] += square_low(Longs(Unsigned(steps) >> 32));
      }
#pragma GCC unroll 2
      for (std::size_t half = 0; half < 2; ++half) {
        const std::size_t at = i + half * kVectors / 2;
        double* held = leaf.line.gaps + at * kWide;
        gaps[at] = L::lesser(Doubles(sums[half]), L::template load<Doubles>(held));
        L::store(held, gaps[at]);
      }
    }
    return foremost(gaps, leaf.line.precedences);
  }

  /// A bit for each child in which the pick may lower a gap.
  [[gnu::always_inline]] static std::uint32_t reached(const CloudNode& node, const NewPick& pick) {
    std::uint32_t beyond = 0;
#pragma GCC unroll 8
    for (std::size_t at = 0; at < kCloudFan; at += L::kLanes) {
      Floats squares = {};
#pragma GCC unroll 3
      for (std::size_t axis = 0; axis < kCloudDimensions; ++axis) {
        const Floats x = pick.rounded[axis];
        const Floats step = L::lesser(L::greater(x, L::template load<Floats>(&node.low[axis][at])),
                                      L::template load<Floats>(&node.high[axis][at])) -
                            x;
        squares = Isa::multiply_add(step, step, squares);
      }
      beyond |= Isa::at_least(squares, L::template load<Floats>(&node.reach[at])) << at;
    }
    return ~beyond;
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the tree
  static CloudBest meet_node(const CloudTree& tree, unsigned level, std::size_t index,
                             const NewPick& pick) {
    CloudNode& node = tree.levels[level][index];
    std::uint32_t children = reached(node, pick);
    const std::size_t own = pick.slot >> (5 * (level + 1));
    children |= static_cast<std::uint32_t>(own / kCloudFan == index) << own % kCloudFan;
    for (; children != 0; children &= children - 1) {
      const auto child = static_cast<std::size_t>(__builtin_ctz(children));
      const std::size_t below = index * kCloudFan + child;
      const CloudBest best = level == 0 ? meet_leaf(tree.leaves[below], pick)
                                        : meet_node(tree, level - 1, below, pick);
      node.line.gaps[child] = best.gap;
      node.line.precedences[child] = best.precedence;
      node.reach[child] =
          static_cast<float>(__builtin_bit_cast(std::int64_t, best.gap) - kGapBias) *
          (1 + 0x1p-20F);
    }
    Doubles gaps[kVectors];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kVectors; ++i)
      gaps[i] = L::template load<Doubles>(node.line.gaps + i * kWide);
    return foremost(gaps, node.line.precedences);
  }

  static CloudBest pick(const CloudTree& tree, std::size_t slot) {
    static_assert(kCloudFan == 1 << 5);
    CloudLeaf& leaf = tree.leaves[slot / kCloudFan];
    const std::size_t lane = slot % kCloudFan;
    leaf.line.gaps[lane] = 0;
    NewPick pick;
    pick.slot = slot;
#pragma GCC unroll 3
    for (std::size_t axis = 0; axis < kCloudDimensions; ++axis) {
      const std::int32_t x = leaf.coordinates[axis][lane % (kCloudFan / 2)][lane / (kCloudFan / 2)];
      pick.whole[axis] = Words{} + static_cast<std::uint32_t>(x);
      pick.rounded[axis] = L::all(static_cast<float>(x));
    }
    return meet_node(tree, tree.depth - 1, 0, pick);
  }
};

}  // namespace divgroup::cpu
