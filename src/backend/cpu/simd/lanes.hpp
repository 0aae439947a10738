#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/simd.hpp"

// The loops behind Kernels are written over the compiler's vector types. An `Isa` supplies
//
//   Ints, Floats          vectors of 32-bit lanes
//   kVectors, kItems      the tile of products that fits its registers
//   kLevels, kCodeOffset  codes run from -kLevels to kLevels, and are shifted by kCodeOffset
//   dot(sums, a, b)       adds to each lane the four products of its bytes in `a`, which may be
//                         shifted, and in `b`
//   bytes(from)           a byte in each lane, unsigned
//   at_least(a, b)        a bit for each lane in which a >= b
//   multiply_add(a, b, c) a * b + c, fused or not
//
// and, if it sums faster in 16 bits,
//
//   Shorts                a vector of 16-bit halves of lanes
//   short_dot(sums, a, b) as dot(), but each half of a lane takes two products, modulo 2^16
//   widen(sums)           adds each lane's halves
//
// and, if it has an instruction for them,
//
//   halves(from)          a float16 in each lane
//   widened<half>(x)      half of the lanes as doubles; it must have this for more than four
//   look_up(table, size, places, values)  a tile's values from a table, or false to decline
//   pack_places(lanes, first)  `first` plus the place of each set bit, in the first lanes
//   square_low(x)         the square of the low half of each 64-bit lane
//
// Files that include this are compiled for their instruction set. They must not use inline
// functions that other files use, since the linker could keep their copy for all.
namespace divgroup::cpu {

/// An alias would lose the attribute, whose size depends on the template's argument.
template <class Number, std::size_t kBytes>
struct VectorOf {
  typedef Number Type __attribute__((vector_size(kBytes)));  // NOLINT(modernize-use-using)
};

template <class Isa>
struct Lanes {
  using Ints = typename Isa::Ints;
  using Floats = typename Isa::Floats;
  static constexpr std::size_t kLanes = sizeof(Ints) / 4;
  static_assert(kLanesInPanel % (Isa::kVectors * kLanes) == 0 && kFloatStep % kLanes == 0);

  /// Wide rows are multiplied in *runs* of quads that fit the first-level cache. Short sums run
  /// over 32 quads, so each half of a lane adds 64 products. Its true value fits 16 bits if both
  /// rows' codes have a length of at most 181 over those 64 dimensions.
  static constexpr bool kShortSums = requires { typename Isa::Shorts; };
  static constexpr std::size_t kRunQuads = kShortSums ? 32 : 64;
  static constexpr float kLongestRun = 181;

  template <class Vector>
  static Vector load(const void* from) {
    Vector vector;
    __builtin_memcpy(&vector, from, sizeof vector);
    return vector;
  }

  template <class Vector>
  static void store(void* to, Vector vector) {
    __builtin_memcpy(to, &vector, sizeof vector);
  }

  template <class Value>
  static Value greater(Value a, Value b) {
    return a > b ? a : b;
  }

  template <class Value>
  static Value lesser(Value a, Value b) {
    return a < b ? a : b;
  }

  static Floats all(float value) { return value - Floats{}; }

  /// Combines all the lanes, in a tree.
  template <class Vector, class Combine>
  static auto fold(Vector vector, Combine combine) {
    if constexpr (sizeof vector == 16) {
      return combine(combine(vector[0], vector[2]), combine(vector[1], vector[3]));
    } else if constexpr (sizeof vector == 32) {
      return fold(combine(__builtin_shufflevector(vector, vector, 0, 1, 2, 3),
                          __builtin_shufflevector(vector, vector, 4, 5, 6, 7)),
                  combine);
    } else {
      return fold(combine(__builtin_shufflevector(vector, vector, 0, 1, 2, 3, 4, 5, 6, 7),
                          __builtin_shufflevector(vector, vector, 8, 9, 10, 11, 12, 13, 14, 15)),
                  combine);
    }
  }

  template <class Vector>
  static auto total(Vector vector) {
    return fold(vector, [](auto a, auto b) { return a + b; });
  }

  static float greatest(Floats vector) {
    return fold(vector, [](auto a, auto b) { return greater(a, b); });
  }
};

}  // namespace divgroup::cpu
