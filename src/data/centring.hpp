#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "data/normalise.hpp"

// What the Euclidean metric measures, with the same bits on the host and on a GPU. The whole-number
// coordinates of a row x depend on x, the matrix's first row f, and two results of one pass, each a
// maximum over the rows and so the same however they are cut up:
//
//   the origin o is f if every row is_near_first(), and otherwise zero;
//   2^e is the least power of two above every length_of(x - o).
//
// With l = length_of(x - o), coordinate i is coordinate(direction_of(x[i] - o[i], l), l / 2^e), in
// units of 2^(e - 30). Its two roundings leave it within a unit of x[i] - o[i], and a whole number
// of units comes back exactly. With D the greatest distance between rows, no row is more than 17 D
// from either origin, so a unit is at most 34 D / 2^30 wherever the rows lie.
namespace divgroup {

/// Whether a row that is `apart` from the first row is near enough to be measured from it. Rows
/// farther apart gain little, and Vectors would have to hold ordinary embeddings twice.
DIVGROUP_HOST_DEVICE inline bool is_near_first(double apart, double first_length) {
  return apart <= first_length / 16 && apart < HUGE_VAL;
}

/// What a row's bits tell. `Number` is a double and `Bits` a std::uint64_t, or vectors of them.
template <class Number, class Bits>
struct RowBits {
  Bits sum = {};
  Bits any = {};
  Bits fractions = {};

  DIVGROUP_HOST_DEVICE void add(Number value, bool watch_fractions = true) {
    sum += bits_of(value);
    any |= bits_of(value);
    if (watch_fractions) fractions |= bits_of((value + kRoundToEven) - kRoundToEven - value);
  }

  /// It tells copies from rows that only round alike. A change of one part in 2^k in a value moves
  /// it by about 2^(52 - k). Signs are left out, so that -0 is 0.
  [[nodiscard]] DIVGROUP_HOST_DEVICE Bits signature() const { return sum << 1 >> 1; }
  [[nodiscard]] DIVGROUP_HOST_DEVICE bool whole() const { return fractions << 1 == 0; }
  [[nodiscard]] DIVGROUP_HOST_DEVICE bool float32() const { return any << 35 == 0; }

  DIVGROUP_HOST_DEVICE static Bits bits_of(Number value) {
    Bits bits = {};
    memcpy(&bits, &value, sizeof bits);
    return bits;
  }
};

}  // namespace divgroup
