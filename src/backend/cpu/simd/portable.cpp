#include "backend/cpu/simd/loops.hpp"

namespace divgroup::cpu {
namespace {

/// Generic 128-bit vectors, which the compiler turns into SSE2, NEON or scalar code.
struct Portable {
  using Ints = std::int32_t __attribute__((vector_size(16)));
  using Floats = float __attribute__((vector_size(16)));
  using Shorts = std::int16_t __attribute__((vector_size(16)));
  static constexpr std::size_t kVectors = 2;
  static constexpr std::size_t kPicks = 4;

  /// Two products of codes add up to at most 2 * 127 * 127, which fits 16 bits.
  static Ints dot(Ints sums, Ints rows, Ints pick) {
    const auto low = [](Ints quads) { return (Shorts(quads) << 8) >> 8; };
    const auto high = [](Ints quads) { return Shorts(quads) >> 8; };
    const auto pairs = Ints(low(rows) * low(pick) + high(rows) * high(pick));
    return sums + ((pairs << 16) >> 16) + (pairs >> 16);
  }

  static unsigned above(Floats a, Floats b) {
    const Ints bits = (a > b) & Ints{1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
  }
};

}  // namespace

const Kernels kPortableKernels = {"portable", 127, 0, Loops<Portable>::filter,
                                  Loops<Portable>::similarity};

}  // namespace divgroup::cpu
