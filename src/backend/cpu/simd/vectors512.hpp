#pragma once

#include <immintrin.h>

#include "backend/cpu/simd/loops.hpp"

namespace divgroup::cpu {

/// What AVX-512 BW and VNNI share. It is a template so that each has its own copy of the code.
/// The intrinsics have masks because GCC 12 takes the plain ones' results for uninitialised.
template <class Isa>
struct Vectors512 {
  using Ints = std::int32_t __attribute__((vector_size(64)));
  using Floats = float __attribute__((vector_size(64)));
  static constexpr std::size_t kVectors = 4;
  static constexpr std::size_t kItems = 6;

  static Ints bytes(const std::uint8_t* from) {
    return Ints(_mm512_maskz_cvtepu8_epi32(0xffff, _mm_loadu_epi8(from)));
  }
  static Floats halves(const void* from) {
    return _mm512_maskz_cvtph_ps(0xffff, _mm256_loadu_si256(static_cast<const __m256i_u*>(from)));
  }
  template <int kHalf>
  static __m512d widened(Floats values) {
    return _mm512_maskz_cvtps_pd(0xff, _mm512_maskz_extractf32x8_ps(0xff, values, kHalf));
  }
  template <class Longs>
  static Longs square_low(Longs x) {
    return Longs(multiply(__m512i(x), __m512i(x)));
  }
  /// A table's values at 32 places, if 32 values in a row hold them all and stop by `size`.
  static bool look_up(const double* table, unsigned size, const std::uint8_t* places,
                      double* values) {
    const __m256i bytes = _mm256_loadu_epi8(places);
    __m128i least = _mm_min_epu8(_mm_loadu_epi8(places), _mm_loadu_epi8(places + 16));
    least = _mm_minpos_epu16(_mm_min_epu8(least, _mm_srli_epi16(least, 8)));
    const unsigned first = _mm_extract_epi16(least, 0);
    const __m256i steps = _mm256_sub_epi8(bytes, _mm256_broadcastb_epi8(least));
    if (first + 32 > size || _mm256_test_epi8_mask(steps, _mm256_set1_epi8(-32)) != 0) return false;
    const unsigned is_far = _mm256_test_epi8_mask(steps, _mm256_set1_epi8(16));
    const double* row = table + first;
    for (unsigned at = 0; at < 32; at += 8) {
      const __m512i step = _mm512_maskz_cvtepu8_epi64(
          0xff, _mm_sub_epi8(_mm_loadu_si64(places + at), _mm_broadcastb_epi8(least)));
      const __m512d near =
          _mm512_permutex2var_pd(_mm512_loadu_pd(row), step, _mm512_loadu_pd(row + 8));
      const __m512d far =
          _mm512_permutex2var_pd(_mm512_loadu_pd(row + 16), step, _mm512_loadu_pd(row + 24));
      _mm512_storeu_pd(values + at,
                       _mm512_mask_blend_pd(static_cast<__mmask8>(is_far >> at), near, far));
    }
    return true;
  }
  static Ints pack_places(unsigned lanes, std::size_t first) {
    const Ints places = Ints{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} +
                        static_cast<std::int32_t>(first);
    return Ints(_mm512_mask_compress_epi32(__m512i(places), static_cast<__mmask16>(lanes),
                                           __m512i(places)));
  }
  static Floats multiply_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
  static unsigned at_least(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ); }

  /// Multiplies the even lanes.
  static __m512i multiply(__m512i a, __m512i b) { return _mm512_maskz_mul_epi32(0xff, a, b); }

  static std::int64_t total(__m512i sums) {
    std::int64_t sum = 0;
    for (int lane = 0; lane < 8; ++lane) sum += sums[lane];
    return sum;
  }

  static std::int64_t exact_dot(const std::int32_t* a, const std::int32_t* b, std::size_t stride) {
    __m512i sums = {};
    for (std::size_t i = 0; i < stride; i += 16) {
      const __mmask16 lanes = stride - i < 16 ? (1U << (stride - i)) - 1 : 0xffff;
      const __m512i x = _mm512_maskz_loadu_epi32(lanes, a + i);
      const __m512i y = _mm512_maskz_loadu_epi32(lanes, b + i);
      sums += multiply(x, y) + multiply(x >> 32, y >> 32);
    }
    return total(sums);
  }

  static Gap euclidean_gap(const std::int32_t* a, double a_factor, const std::int32_t* b,
                           double b_factor, std::size_t stride) {
    __m512i sums = {};
    const auto add = [&](std::size_t i, __mmask8 lanes) {
      const auto rounded = [&](const std::int32_t* row, double factor) {
        const __m512d values =
            _mm512_maskz_cvtepi32_pd(0xff, _mm256_maskz_loadu_epi32(lanes, row + i));
        return __m512i(values * factor + kRoundToEven);
      };
      const __m512i steps = rounded(a, a_factor) - rounded(b, b_factor);
      sums += multiply(steps, steps);
    };
    for (std::size_t i = 0; i + 8 <= stride; i += 8) add(i, 0xff);
    if (stride % 8 != 0) add(stride - 4, 0xf);
    return total(sums);
  }
};

}  // namespace divgroup::cpu
