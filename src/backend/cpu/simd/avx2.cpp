#include "backend/cpu/simd/vectors256.hpp"

namespace divgroup::cpu {
namespace {

/// vpmaddubsw saturates the sum of two products at 2^15. With 90 levels it is at most 2 * 180 * 90.
struct Avx2 : Vectors256<Avx2> {
  using Shorts = std::uint16_t __attribute__((vector_size(32)));
  static constexpr int kLevels = 90;
  static constexpr int kCodeOffset = kLevels;

  static Shorts short_dot(Shorts sums, Ints a, Ints b) {
    return sums + Shorts(_mm256_maddubs_epi16(__m256i(a), __m256i(b)));
  }
  static Ints widen(Shorts sums) {
    return Ints(_mm256_madd_epi16(__m256i(sums), _mm256_set1_epi16(1)));
  }
  static Ints dot(Ints sums, Ints a, Ints b) { return sums + widen(short_dot(Shorts{}, a, b)); }
};

}  // namespace

constinit const Kernels kAvx2Kernels = kernels_for<Avx2>("avx2");

}  // namespace divgroup::cpu
