#pragma once

#include <vector_types.h>

// What kernels/runtime/mma.cuh has in assembly. Each instruction is one step of the whole warp.
namespace divgroup::gpu {

void mma_m8n8k16(int& d0, int& d1, int a, int b);
void mma_m16n8k32(int (&d)[4], int4 a, int2 b);
bool has_m16n8k32();

}  // namespace divgroup::gpu
