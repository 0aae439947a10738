#include "backend/cpu/simd/loops.hpp"

namespace divgroup::cpu {
namespace {

/// Generic 128-bit vectors, which the compiler turns into SSE2, NEON or scalar code.
/// Highway is not used, since the distributions' version lacks the byte dot product.
struct Portable {
  using Ints = std::int32_t __attribute__((vector_size(16)));
  using Floats = float __attribute__((vector_size(16)));
  using Shorts = std::uint16_t __attribute__((vector_size(16)));
  static constexpr std::size_t kVectors = 2;
  static constexpr std::size_t kItems = 4;
  static constexpr int kLevels = 127;
  static constexpr int kCodeOffset = 0;

  static Shorts short_dot(Shorts sums, Ints a, Ints b) {
    using Signed = std::int16_t __attribute__((vector_size(16)));
    const auto low = [](Ints quads) { return Shorts(Signed(Shorts(quads) << 8) >> 8); };
    const auto high = [](Ints quads) { return Shorts(Signed(quads) >> 8); };
    return sums + low(a) * low(b) + high(a) * high(b);
  }
  static Ints widen(Shorts sums) { return ((Ints(sums) << 16) >> 16) + (Ints(sums) >> 16); }

  /// Two products of codes add up to at most 2 * 127 * 127, which fits 16 bits.
  static Ints dot(Ints sums, Ints a, Ints b) { return sums + widen(short_dot(Shorts{}, a, b)); }

  static Ints bytes(const std::uint8_t* from) { return Ints{from[0], from[1], from[2], from[3]}; }
  static Floats multiply_add(Floats a, Floats b, Floats c) { return a * b + c; }

  static unsigned at_least(Floats a, Floats b) {
    const Ints bits = (a >= b) & Ints{1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
  }
};

}  // namespace

constinit const Kernels kPortableKernels = kernels_for<Portable>("portable");

}  // namespace divgroup::cpu
