#include "backend/cpu/simd/vectors256.hpp"

namespace divgroup::cpu {
namespace {

struct AvxVnni : Vectors256<AvxVnni> {
  static constexpr std::size_t kPicks = 6;

  static Ints dot(Ints sums, Ints rows, Ints pick) {
    return Ints(_mm256_dpbusd_avx_epi32(__m256i(sums), __m256i(rows), __m256i(pick)));
  }
};

}  // namespace

const Kernels kAvxVnniKernels = {"avx-vnni", 127, 128, Loops<AvxVnni>::filter,
                                 Loops<AvxVnni>::similarity};

}  // namespace divgroup::cpu
