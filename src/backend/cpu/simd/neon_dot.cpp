#include <arm_neon.h>

#include "backend/cpu/simd/loops.hpp"

namespace divgroup::cpu {
namespace {

struct NeonDot {
  using Ints = int32x4_t;
  using Floats = float32x4_t;
  static constexpr std::size_t kVectors = 4;
  static constexpr std::size_t kPicks = 4;

  static Ints dot(Ints sums, Ints rows, Ints pick) {
    return vdotq_s32(sums, vreinterpretq_s8_s32(rows), vreinterpretq_s8_s32(pick));
  }

  static unsigned above(Floats a, Floats b) {
    return vaddvq_u32(vcgtq_f32(a, b) & uint32x4_t{1, 2, 4, 8});
  }
};

}  // namespace

const Kernels kNeonDotKernels = {"neon-dot", 127, 0, Loops<NeonDot>::filter,
                                 Loops<NeonDot>::similarity};

}  // namespace divgroup::cpu
