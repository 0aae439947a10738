#include "backend/cpu/simd/vectors512.hpp"

namespace divgroup::cpu {
namespace {

struct Avx512Vnni : Vectors512<Avx512Vnni> {
  static constexpr int kLevels = 127;
  static constexpr int kCodeOffset = 128;

  static Ints dot(Ints sums, Ints a, Ints b) {
    return Ints(_mm512_dpbusd_epi32(__m512i(sums), __m512i(a), __m512i(b)));
  }
};

}  // namespace

constinit const Kernels kAvx512VnniKernels = kernels_for<Avx512Vnni>("avx512-vnni");

}  // namespace divgroup::cpu
