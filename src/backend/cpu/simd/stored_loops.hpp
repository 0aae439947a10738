#pragma once

#include "backend/cpu/simd/lanes.hpp"

namespace divgroup::cpu {

/// Sums in float32, and exact directions, of rows as the caller stores them.
template <class Isa>
struct StoredLoops : Lanes<Isa> {
  using L = Lanes<Isa>;
  using typename L::Floats;
  using typename L::Ints;
  using Words = typename VectorOf<std::uint32_t, sizeof(Ints)>::Type;
  using Doubles = typename VectorOf<double, sizeof(Ints)>::Type;
  static constexpr std::size_t kLanes = L::kLanes;
  static constexpr std::size_t kStep = 2 * kLanes;
  static constexpr bool kWidensHalves = requires(const void* from) { Isa::halves(from); };

  /// Whether a step's two vectors take its values in turn, and not one half each.
  template <Stored kType>
  static constexpr bool kInTurn =
      kType == Stored::kBfloat16 || (kType == Stored::kFloat16 && !kWidensHalves);

  /// As from_float16(), of the high half of each lane.
  static Floats high_float16(Words bits) {
    const auto not_finite = Words((bits & 0x7c000000U) == 0x7c000000U) & 0x7f800000U;
    return Floats((bits & 0x80000000U) | (bits & 0x7fff0000U) >> 3 | not_finite) * 0x1p112F;
  }

  /// One of the two vectors of the step that starts at column `at`.
  template <Stored kType>
  static auto part(const void* row, std::size_t at, std::size_t which) {
    const auto* bytes = static_cast<const char*>(row);
    if constexpr (kInTurn<kType>) {
      const auto both = L::template load<Words>(bytes + 2 * at);
      const Words bits = which == 0 ? both << 16 : both & 0xffff0000U;
      return kType == Stored::kBfloat16 ? Floats(bits) : high_float16(bits);
    } else if constexpr (kType == Stored::kFloat16) {
      return Isa::halves(bytes + 2 * (at + which * kLanes));
    } else if constexpr (kType == Stored::kFloat32) {
      return L::template load<Floats>(bytes + 4 * (at + which * kLanes));
    } else {
      return L::template load<Words>(bytes + 4 * (at + which * kLanes));
    }
  }

  static Floats as_floats(Floats values) { return values; }

  /// A difference of 2^31 wraps round, and squares alike.
  static Floats as_floats(Words values) { return __builtin_convertvector(Ints(values), Floats); }

  /// Adds a step's terms, in the lanes that `keep` leaves.
  template <Stored kType, bool kEuclidean, std::size_t kCount, class Keep>
  [[gnu::always_inline]] static void add_step(const void* row, const void* const* others,
                                              std::size_t at, Floats (&sums)[2][kCount],
                                              const Keep& keep) {
#pragma GCC unroll 2
    for (std::size_t which = 0; which < 2; ++which) {
      const auto x = part<kType>(row, at, which);
#pragma GCC unroll 4
      for (std::size_t i = 0; i < kCount; ++i) {
        const auto y = part<kType>(others[i], at, which);
        const Floats left = keep(as_floats(kEuclidean ? x - y : x), which);
        sums[which][i] = Isa::multiply_add(left, kEuclidean ? left : as_floats(y), sums[which][i]);
      }
    }
  }

  template <Stored kType, bool kEuclidean, std::size_t kCount>
  static void meet_some(const void* row, const void* const (&others)[kCount], std::size_t columns,
                        float* sums) {
    // Two sums would wait for each other's results, so a lone row takes two steps at a time.
    constexpr std::size_t kTogether = kCount == 1 ? 2 : 1;
    const auto all = [](Floats values, std::size_t) { return values; };
    Floats totals[2][kCount] = {};
    std::size_t at = 0;
    for (const std::size_t whole = columns - columns % (kTogether * kStep); at < whole;) {
      Floats run[kTogether][2][kCount] = {};
      for (const std::size_t end = L::lesser(whole, at + kStepsInRun * kStep); at < end;) {
#pragma GCC unroll 2
        for (auto& parts : run) {
          add_step<kType, kEuclidean>(row, others, at, parts, all);
          at += kStep;
        }
      }
#pragma GCC unroll 4
      for (std::size_t i = 0; i < kCount; ++i) {
        totals[0][i] += run[0][0][i] + run[0][1][i];
        if constexpr (kTogether == 2) totals[1][i] += run[1][0][i] + run[1][1][i];
      }
    }
    for (; at < columns; at += kStep) {  // the last step backs up to stay within the row
      const std::size_t from = L::lesser(at, columns - kStep);
      const auto fresh = [done = static_cast<int>(at - from)](Floats values, std::size_t which) {
        Ints places = {};
        for (std::size_t lane = 0; lane < kLanes; ++lane)
          places[lane] =
              static_cast<int>(kInTurn<kType> ? 2 * lane + which : lane + which * kLanes);
        return Floats(Ints(values) & (places >= done));
      };
      add_step<kType, kEuclidean>(row, others, from, totals, fresh);
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kCount; ++i) sums[i] = L::total(totals[0][i] + totals[1][i]);
  }

  /// A vector of values from column `at` on, in their order.
  template <NumberType kType>
  static Floats in_order(const char* row, std::size_t at) {
    using Halves = typename VectorOf<std::uint16_t, 2 * kLanes>::Type;
    if constexpr (kType == NumberType::kFloat32) {
      return L::template load<Floats>(row + 4 * at);
    } else if constexpr (kType == NumberType::kFloat16 && kWidensHalves) {
      return Isa::halves(row + 2 * at);
    } else {
      const Words bits = __builtin_convertvector(L::template load<Halves>(row + 2 * at), Words)
                         << 16;
      return kType == NumberType::kBfloat16 ? Floats(bits) : high_float16(bits);
    }
  }

  /// Half of a vector's lanes, as doubles.
  template <std::size_t kHalf>
  static Doubles widened(Floats values) {
    if constexpr (requires { Isa::template widened<kHalf>(values); }) {
      return Isa::template widened<kHalf>(values);
    } else {
      return Doubles{values[2 * kHalf], values[2 * kHalf + 1]};
    }
  }

  /// The low halves of the two vectors' 64-bit lanes.
  static Ints low_halves(Ints a, Ints b) {
    if constexpr (kLanes == 16) {
      return __builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28,
                                     30);
    } else if constexpr (kLanes == 8) {  // within halves, and then across them
      const auto mixed =
          Doubles(__builtin_shufflevector(Floats(a), Floats(b), 0, 2, 8, 10, 4, 6, 12, 14));
      return Ints(__builtin_shufflevector(mixed, mixed, 0, 2, 1, 3));
    } else {
      return __builtin_shufflevector(a, b, 0, 2, 4, 6);
    }
  }

  template <NumberType kType>
  static void direct(const void* row, const double* origin, double scale, std::size_t columns,
                     std::int32_t* direction) {
    const auto* bytes = static_cast<const char*>(row);
    const auto step = [&](std::size_t at) __attribute__((always_inline)) {
      Doubles low;
      Doubles high;
      if constexpr (kType == NumberType::kFloat64) {
        low = L::template load<Doubles>(bytes + 8 * at);
        high = L::template load<Doubles>(bytes + 8 * at + sizeof low);
      } else {
        const Floats values = in_order<kType>(bytes, at);
        low = widened<0>(values);
        high = widened<1>(values);
      }
      if (origin != nullptr) {
        low -= L::template load<Doubles>(origin + at);
        high -= L::template load<Doubles>(origin + at + kLanes / 2);
      }
      L::store(direction + at,
               low_halves(Ints(low * scale + kRoundToEven), Ints(high * scale + kRoundToEven)));
    };
    for (std::size_t at = 0; at + kLanes < columns; at += kLanes) step(at);
    step(columns - kLanes);
  }

  template <Stored kType, bool kEuclidean>
  static void meet(const void* row, const void* const* others, std::size_t count,
                   std::size_t columns, float* sums) {
    if (count == 1) return meet_some<kType, kEuclidean>(row, {others[0]}, columns, sums);
    if (count == 2) return meet_some<kType, kEuclidean>(row, {others[0], others[1]}, columns, sums);
    meet_some<kType, kEuclidean>(row, {others[0], others[1], others[2], others[count - 1]}, columns,
                                 sums);
  }
};

}  // namespace divgroup::cpu
