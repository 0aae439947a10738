#include "backend/cpu/simd/vectors512.hpp"

namespace divgroup::cpu {
namespace {

/// vpmaddubsw saturates the sum of two products at 2^15. With 90 levels it is at most 2 * 180 * 90.
struct Avx512Bw : Vectors512<Avx512Bw> {
  using Shorts = std::uint16_t __attribute__((vector_size(64)));
  static constexpr int kLevels = 90;
  static constexpr int kCodeOffset = kLevels;

  static Shorts short_dot(Shorts sums, Ints a, Ints b) {
    return sums + Shorts(_mm512_maddubs_epi16(__m512i(a), __m512i(b)));
  }
  static Ints widen(Shorts sums) {
    return Ints(_mm512_madd_epi16(__m512i(sums), _mm512_set1_epi16(1)));
  }
  static Ints dot(Ints sums, Ints a, Ints b) { return sums + widen(short_dot(Shorts{}, a, b)); }
};

}  // namespace

constinit const Kernels kAvx512BwKernels = kernels_for<Avx512Bw>("avx512-bw");

}  // namespace divgroup::cpu
