#pragma once

#include "backend/cpu/simd/lanes.hpp"

namespace divgroup::cpu {

/// TokenKernels. A lane adds in one order, unfused, whatever the width of the vectors.
template <class Isa>
struct TokenLoops {
  using Doubles = typename VectorOf<double, sizeof(typename Isa::Floats)>::Type;
  static constexpr std::size_t kLanes = sizeof(Doubles) / sizeof(double);
  static constexpr std::size_t kAcross = 2;  // vectors in a tile

  static Doubles load(const double* from) { return Lanes<Isa>::template load<Doubles>(from); }

  static void multiply_tile(const double* panel, const double* rows, std::size_t stride,
                            double* products) {
    for (std::size_t part = 0; part < kTokenSums; ++part) {
      Doubles sums[kTokenRows][kAcross] = {};
      for (std::size_t at = part; at < stride; at += kTokenSums, panel += kTokensInPanel) {
        const Doubles left = load(panel);
        const Doubles right = load(panel + kLanes);
#pragma GCC unroll 8
        for (std::size_t row = 0; row < kTokenRows; ++row) {
          sums[row][0] += left * rows[row * stride + at];
          sums[row][1] += right * rows[row * stride + at];
        }
      }
#pragma GCC unroll 16
      for (std::size_t cell = 0; cell < kTokenRows * kAcross; ++cell) {
        double* to = products + cell / kAcross * kTokensInPanel + cell % kAcross * kLanes;
        Lanes<Isa>::store(
            to, (part == 0 ? Doubles{} : load(to)) + sums[cell / kAcross][cell % kAcross]);
      }
    }
  }

  static void multiply(const double* panel, const double* rows, std::size_t count,
                       std::size_t stride, double* products) {
    for (std::size_t row = 0; row < count; row += kTokenRows) {
      for (std::size_t lane = 0; lane < kTokensInPanel; lane += kAcross * kLanes) {
        multiply_tile(panel + lane, rows + row * stride, stride,
                      products + row * kTokensInPanel + lane);
      }
    }
  }

  static void raise(const double* table, const std::uint32_t* rows, std::size_t count,
                    double* greatest) {
    constexpr std::size_t kHeld = kTokensInPanel / kLanes < 8 ? kTokensInPanel / kLanes : 8;
    for (std::size_t lane = 0; lane < kTokensInPanel; lane += kHeld * kLanes) {
      Doubles held[kHeld];
      __builtin_memcpy(held, greatest + lane, sizeof held);
      for (std::size_t at = 0; at < count; ++at) {
        const double* row = table + rows[at] * kTokensInPanel + lane;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kHeld; ++i) {
          held[i] = Lanes<Isa>::greater(held[i], load(row + i * kLanes));
        }
      }
      __builtin_memcpy(greatest + lane, held, sizeof held);
    }
  }
};

}  // namespace divgroup::cpu
