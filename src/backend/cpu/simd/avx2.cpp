#include "backend/cpu/simd/vectors256.hpp"

namespace divgroup::cpu {
namespace {

/// vpmaddubsw saturates the sum of two products at 2^15. With 90 levels it is at most 2 * 180 * 90.
struct Avx2 : Vectors256<Avx2> {
  static constexpr int kLevels = 90;
  static constexpr std::size_t kPicks = 4;

  static Ints dot(Ints sums, Ints rows, Ints pick) {
    const __m256i pairs = _mm256_maddubs_epi16(__m256i(rows), __m256i(pick));
    return sums + Ints(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
  }
};

}  // namespace

const Kernels kAvx2Kernels = {"avx2", Avx2::kLevels, Avx2::kLevels, Loops<Avx2>::filter,
                              Loops<Avx2>::similarity};

}  // namespace divgroup::cpu
