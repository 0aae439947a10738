#pragma once

// Which element of a matrix each lane holds for `mma` on 8-bit integers, after the PTX manual's
// "Matrix Fragments for mma.m16n8k32" and "mma.m8n8k16". `i` counts a lane's elements from the
// lowest byte of its first register. layout_check.cpp holds them to CuTe's statement of the same.
namespace cuda_on_cpu {

struct Place {
  int outer;  ///< The row of A or D, or the column of B.
  int inner;  ///< The place along the sum, or the column of D.
};

struct M16N8K32 {
  static constexpr int kRows = 16;
  static constexpr int kDepth = 32;
  static constexpr Place a(int lane, int i) {
    return {lane / 4 + i / 4 % 2 * 8, lane % 4 * 4 + i % 4 + i / 8 * 16};
  }
  static constexpr Place b(int lane, int i) {
    return {lane / 4, lane % 4 * 4 + i % 4 + i / 4 * 16};
  }
  static constexpr Place d(int lane, int i) { return {lane / 4 + i / 2 * 8, lane % 4 * 2 + i % 2}; }
};

struct M8N8K16 {
  static constexpr int kRows = 8;
  static constexpr int kDepth = 16;
  static constexpr Place a(int lane, int i) { return {lane / 4, lane % 4 * 4 + i}; }
  static constexpr Place b(int lane, int i) { return {lane / 4, lane % 4 * 4 + i}; }
  static constexpr Place d(int lane, int i) { return {lane / 4, lane % 4 * 2 + i}; }
};

}  // namespace cuda_on_cpu
