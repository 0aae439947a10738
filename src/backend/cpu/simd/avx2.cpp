#include <immintrin.h>

#include "backend/cpu/simd/loops.hpp"

namespace divgroup::cpu {
namespace {

struct Vectors256 {
  using Ints = std::int32_t __attribute__((vector_size(32)));
  using Floats = float __attribute__((vector_size(32)));
  static constexpr std::size_t kVectors = 2;

  static unsigned above(Floats a, Floats b) {
    return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GT_OQ));
  }
};

/// vpmaddubsw saturates the sum of two products at 2^15. With 90 levels it is at most 2 * 180 * 90.
struct Avx2 : Vectors256 {
  static constexpr int kLevels = 90;
  static constexpr std::size_t kPicks = 4;

  static Ints dot(Ints sums, Ints rows, Ints pick) {
    const __m256i pairs = _mm256_maddubs_epi16(__m256i(rows), __m256i(pick));
    return sums + Ints(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
  }
};

struct AvxVnni : Vectors256 {
  static constexpr std::size_t kPicks = 6;

  /// In assembly for the reason in avx512_vnni.cpp, and so that this file needs only AVX2.
  static Ints dot(Ints sums, Ints rows, Ints pick) {
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(rows), "x"(pick));
    return sums;
  }
};

}  // namespace

const Kernels kAvx2Kernels = {"avx2", Avx2::kLevels, Avx2::kLevels, Loops<Avx2>::filter,
                              Loops<Avx2>::similarity};
const Kernels kAvxVnniKernels = {"avx-vnni", 127, 128, Loops<AvxVnni>::filter,
                                 Loops<Avx2>::similarity};

}  // namespace divgroup::cpu
