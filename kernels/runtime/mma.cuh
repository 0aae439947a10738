#pragma once

#include <cuda_runtime.h>

// The only assembly in the project. The tests put an emulation of each instruction in its place.
namespace divgroup::gpu {

#ifdef __CUDACC__

__device__ __forceinline__ void mma_m8n8k16(int& d0, int& d1, int a, int b) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 750
  asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1},{%2},{%3},{%0,%1};"
               : "+r"(d0), "+r"(d1)
               : "r"(a), "r"(b));
#else
  __trap();  // has_fused_screen() keeps the host from launching this
#endif
}

#if __CUDA_ARCH__ >= 800
__device__ __forceinline__ void mma_m16n8k32(int (&d)[4], int4 a, int2 b) {
  asm volatile(
      "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},"
      "{%0,%1,%2,%3};"
      : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
}
__device__ constexpr bool has_m16n8k32() { return true; }
#else
__device__ inline void mma_m16n8k32(int (& /*d*/)[4], int4 /*a*/, int2 /*b*/) { __trap(); }
__device__ constexpr bool has_m16n8k32() { return false; }
#endif

#endif

/// A warp adds the products of 16 rows with 8 columns, over 32 codes, to `d`. With g = lane / 4 and
/// t = lane % 4, a lane holds
///
///   a.x, a.z    codes 4 t to 4 t + 3, and those 16 further on, of row g; a.y, a.w of row g + 8
///   b.x, b.y    the same codes of column g
///   d[0], d[1]  row g with columns 2 t and 2 t + 1; d[2], d[3] row g + 8
///
/// Compute capability 7.5 has an instruction for a quarter of that.
__device__ __forceinline__ void mma(int (&d)[4], int4 a, int2 b) {
  if (has_m16n8k32()) return mma_m16n8k32(d, a, b);
  mma_m8n8k16(d[0], d[1], a.x, b.x);
  mma_m8n8k16(d[2], d[3], a.y, b.x);
  mma_m8n8k16(d[0], d[1], a.z, b.y);
  mma_m8n8k16(d[2], d[3], a.w, b.y);
}

}  // namespace divgroup::gpu
