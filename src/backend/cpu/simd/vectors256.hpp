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
  static constexpr std::size_t kItems = 6;

  static Ints bytes(const std::uint8_t* from) {
    return Ints(_mm256_cvtepu8_epi32(_mm_loadu_si64(from)));
  }
  static Floats halves(const void* from) {
    return _mm256_cvtph_ps(_mm_loadu_si128(static_cast<const __m128i_u*>(from)));
  }
  template <int kHalf>
  static __m256d widened(Floats values) {
    return _mm256_cvtps_pd(kHalf == 0 ? _mm256_castps256_ps128(values)
                                      : _mm256_extractf128_ps(values, 1));
  }
  template <class Longs>
  static Longs square_low(Longs x) {
    return Longs(_mm256_mul_epi32(__m256i(x), __m256i(x)));
  }
  static Floats multiply_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
  static unsigned at_least(Floats a, Floats b) {
    return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GE_OQ));
  }
};

}  // namespace divgroup::cpu
