#include "backend/cpu/simd/vectors256.hpp"

namespace divgroup::cpu {
namespace {

struct AvxVnni : Vectors256<AvxVnni> {
  static constexpr int kLevels = 127;
  static constexpr int kCodeOffset = 128;

  static Ints dot(Ints sums, Ints a, Ints b) {
    return Ints(_mm256_dpbusd_avx_epi32(__m256i(sums), __m256i(a), __m256i(b)));
  }
};

}  // namespace

constinit const Kernels kAvxVnniKernels = kernels_for<AvxVnni>("avx-vnni");

}  // namespace divgroup::cpu
