#include "tests/cuda_on_cpu/mma.hpp"

#include <cstdint>
#include <cstring>

#include "tests/cuda_on_cpu/fragments.hpp"
#include "tests/cuda_on_cpu/machine.hpp"
#include "tests/cuda_on_cpu/threads.hpp"

// This file is compiled without sanitizers: one lane's registers are no other lane's memory.
namespace cuda_on_cpu {
namespace {

template <class Shape>
struct Registers {
  std::int8_t a[Shape::kRows * Shape::kDepth / 32];
  std::int8_t b[8 * Shape::kDepth / 32];
  std::int32_t d[Shape::kRows * 8 / 32];
};

template <class Shape>
void multiply_fragments(void* const* lanes) {
  std::int8_t a[Shape::kRows][Shape::kDepth];
  std::int8_t b[8][Shape::kDepth];
  for (int lane = 0; lane < 32; ++lane) {
    const auto& held = *static_cast<Registers<Shape>*>(lanes[lane]);
    for (int i = 0; i < int{sizeof held.a}; ++i)
      a[Shape::a(lane, i).outer][Shape::a(lane, i).inner] = held.a[i];
    for (int i = 0; i < int{sizeof held.b}; ++i)
      b[Shape::b(lane, i).outer][Shape::b(lane, i).inner] = held.b[i];
  }
  for (int lane = 0; lane < 32; ++lane) {
    auto& held = *static_cast<Registers<Shape>*>(lanes[lane]);
    for (int i = 0; i < int{sizeof held.d / 4}; ++i) {
      const auto [row, column] = Shape::d(lane, i);
      std::int32_t sum = 0;
      for (int k = 0; k < Shape::kDepth; ++k) sum += a[row][k] * b[column][k];
      held.d[i] += sum;
    }
  }
  std::int32_t* first = static_cast<Registers<Shape>*>(lanes[0])->d;
  if (usage.mmas == machine.swapping_mma) {
    const std::int32_t step = first[1] - first[0];  // std::swap may be a sanitized copy
    first[0] += step;
    first[1] -= step;
  }
  if (usage.mmas++ == machine.wrong_mma) --first[0];
}

template <class Shape>
void run_mma(std::int32_t* d, const void* a, const void* b) {
  Registers<Shape> held;
  std::memcpy(held.a, a, sizeof held.a);
  std::memcpy(held.b, b, sizeof held.b);
  std::memcpy(held.d, d, sizeof held.d);
  warp_instruction(&held, multiply_fragments<Shape>);
  std::memcpy(d, held.d, sizeof held.d);
}

}  // namespace
}  // namespace cuda_on_cpu

namespace divgroup::gpu {

void mma_m8n8k16(int& d0, int& d1, int a, int b) {
  std::int32_t d[2] = {d0, d1};
  cuda_on_cpu::run_mma<cuda_on_cpu::M8N8K16>(d, &a, &b);
  d0 = d[0];
  d1 = d[1];
}

void mma_m16n8k32(int (&d)[4], int4 a, int2 b) {
  cuda_on_cpu::run_mma<cuda_on_cpu::M16N8K32>(d, &a, &b);
}

bool has_m16n8k32() { return cuda_on_cpu::machine.capability >= 80; }

}  // namespace divgroup::gpu
