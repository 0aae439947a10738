#include <immintrin.h>

#include "backend/cpu/simd/loops.hpp"

namespace divgroup::cpu {
namespace {

struct Avx512Vnni {
  using Ints = std::int32_t __attribute__((vector_size(64)));
  using Floats = float __attribute__((vector_size(64)));
  static constexpr std::size_t kVectors = 4;
  static constexpr std::size_t kPicks = 6;

  static Ints dot(Ints sums, Ints rows, Ints pick) {
    return Ints(_mm512_dpbusd_epi32(__m512i(sums), __m512i(rows), __m512i(pick)));
  }

  static unsigned above(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ); }
};

/// vpmuldq multiplies the even lanes, and a shift brings the odd ones down.
std::int64_t similarity(const std::int32_t* a, const std::int32_t* b, std::size_t stride) {
  __m512i sums = {};
  for (std::size_t i = 0; i < stride; i += 16) {
    const __mmask16 lanes = stride - i < 16 ? (1U << (stride - i)) - 1 : 0xffff;
    const __m512i x = _mm512_maskz_loadu_epi32(lanes, a + i);
    const __m512i y = _mm512_maskz_loadu_epi32(lanes, b + i);
    sums += _mm512_maskz_mul_epi32(0xff, x, y) + _mm512_maskz_mul_epi32(0xff, x >> 32, y >> 32);
  }
  std::int64_t sum = 0;
  for (int lane = 0; lane < 8; ++lane) sum += sums[lane];
  return sum;
}

}  // namespace

const Kernels kAvx512VnniKernels = {"avx512-vnni", 127, 128, Loops<Avx512Vnni>::filter, similarity};

}  // namespace divgroup::cpu
