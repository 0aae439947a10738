#pragma once

#include <immintrin.h>

#include "backend/cpu/simd/loops.hpp"

namespace divgroup::cpu {

/// What AVX2 and AVX-VNNI share. It is a template so that each has its own copy of the code.
template <class Isa>
struct Vectors256 {
  using Ints = std::int32_t __attribute__((vector_size(32)));
  using Floats = float __attribute__((vector_size(32)));
  static constexpr std::size_t kVectors = 2;

  static unsigned above(Floats a, Floats b) {
    return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GT_OQ));
  }
};

}  // namespace divgroup::cpu
