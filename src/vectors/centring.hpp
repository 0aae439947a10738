#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "vectors/normalise.hpp"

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

/// The sum of the values' bit patterns. It tells copies from rows that only round alike, and a
/// change of one part in 2^k in a value moves it by about 2^(52 - k).
template <class Value>
DIVGROUP_HOST_DEVICE std::uint64_t signature_of(std::size_t stride, const Value& value) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < stride; ++i) {
    const double x = value(i) + 0.0;  // makes -0 into 0
    std::uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    sum += bits;
  }
  return sum;
}

template <class Value>
DIVGROUP_HOST_DEVICE bool all_whole(std::size_t stride, const Value& value) {
  for (std::size_t i = 0; i < stride; ++i) {
    if ((value(i) + kRoundToEven) - kRoundToEven != value(i)) return false;
  }
  return true;
}

template <class Value>
DIVGROUP_HOST_DEVICE bool all_float32(std::size_t stride, const Value& value) {
  for (std::size_t i = 0; i < stride; ++i) {
    if (fabs(value(i)) >= 0x1p128 || static_cast<float>(value(i)) != value(i)) return false;
  }
  return true;
}

}  // namespace divgroup
