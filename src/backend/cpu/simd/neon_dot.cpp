#include <arm_neon.h>

#include "backend/cpu/simd/loops.hpp"

namespace divgroup::cpu {
namespace {

struct NeonDot {
  using Ints = int32x4_t;
  using Floats = float32x4_t;
  static constexpr std::size_t kVectors = 4;
  static constexpr std::size_t kItems = 4;
  static constexpr int kLevels = 127;
  static constexpr int kCodeOffset = 0;

  static Ints dot(Ints sums, Ints a, Ints b) {
    return vdotq_s32(sums, vreinterpretq_s8_s32(a), vreinterpretq_s8_s32(b));
  }

  static Ints bytes(const std::uint8_t* from) { return Ints{from[0], from[1], from[2], from[3]}; }
  static Floats multiply_add(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }

  static unsigned at_least(Floats a, Floats b) {
    return vaddvq_u32(vcgeq_f32(a, b) & uint32x4_t{1, 2, 4, 8});
  }
};

}  // namespace

constinit const Kernels kNeonDotKernels = kernels_for<NeonDot>("neon-dot");

}  // namespace divgroup::cpu
