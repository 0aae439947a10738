#include <cuda_pipeline.h>

#include "kernels/runtime/mma.cuh"
#include "kernels/sampling/screen.cuh"

namespace divgroup::gpu {
namespace {

/// A warp owns 32 rows. Each four lanes share the rows g, g + 8, g + 16 and g + 24 of them.
constexpr unsigned kRowsPerLane = 4;
constexpr unsigned kPieces = kChunk / sizeof(int4);

/// A fragment is 8 picks: members 2 n and 2 n + 1 of each set. So lane t ends up with all of set t.
constexpr unsigned kFragments = kPanel / 8;

struct Products {
  int sums[kRowsPerLane / 2][kFragments][4];

  [[nodiscard]] __device__ int of(unsigned row, unsigned member) const {
    return sums[row / 2][member / 2][row % 2 * 2 + member % 2];
  }
};

/// A lane's codes of one slab, as mma() takes them: those of two rows in alternate registers.
template <unsigned kChunks>
struct RowCodes {
  int4 pairs[kRowsPerLane / 2][kChunks][2];

  /// A lane takes piece t of each chunk, of both its rows and its pick. That is not the order that
  /// mma() names, but a product does not depend on the order of the dimensions. The masks clear the
  /// rows past the last. That step also puts each value in its register once; from a bare load,
  /// ptxas would move it there for every mma().
  __device__ void load(const int4* const (&rows)[kRowsPerLane], const int (&masks)[kRowsPerLane],
                       unsigned slab) {
#pragma unroll
    for (unsigned i = 0; i < kRowsPerLane / 2 * kChunks; ++i) {
      const unsigned m = i / kChunks;
      const unsigned piece = (slab * kChunks + i % kChunks) * kPieces;
      const int4 low = rows[2 * m][piece];
      const int4 high = rows[2 * m + 1][piece];
      const int a = masks[2 * m];
      const int b = masks[2 * m + 1];
      pairs[m][i % kChunks][0] = {low.x & a, high.x & b, low.y & a, high.y & b};
      pairs[m][i % kChunks][1] = {low.z & a, high.z & b, low.w & a, high.w & b};
    }
  }
};

/// One slab of one panel, in shared memory. Eight lanes read 128 bytes in a row, so no two of them
/// meet in a bank.
template <unsigned kChunks>
struct Stage {
  int4 pieces[kChunks][kPanel][kPieces];

  /// The whole block starts the copy.
  __device__ void fetch(const ScreenJob& job, const BlockPicks& picks, unsigned panel,
                        unsigned slab) {
    for (unsigned i = threadIdx.x; i < kPanel * kPieces; i += job.block_rows) {
      const std::uint32_t slot = picks.slot(panel, i / kPieces);
#pragma unroll
      for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
        int4* to = &pieces[chunk][i / kPieces][i % kPieces];
        if (slot == kNone) {
          *to = {};
          continue;
        }
        const auto* from = reinterpret_cast<const int4*>(slot_codes(job, slot));
        __pipeline_memcpy_async(to, from + (slab * kChunks + chunk) * kPieces + i % kPieces,
                                sizeof(int4));
      }
    }
    __pipeline_commit();
  }

  __device__ void multiply(const RowCodes<kChunks>& rows, Products& products) const {
    const unsigned g = lane_index() / 4;
#pragma unroll
    for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
#pragma unroll
      for (unsigned n = 0; n < kFragments; ++n) {
        const int4 b = pieces[chunk][g / 2 * kSetSize + 2 * n + g % 2][lane_index() % 4];
#pragma unroll
        for (unsigned m = 0; m < kRowsPerLane / 2; ++m) {
          mma(products.sums[m][n], rows.pairs[m][chunk][0], {b.x, b.y});
          mma(products.sums[m][n], rows.pairs[m][chunk][1], {b.z, b.w});
        }
      }
    }
  }
};

/// What a lane keeps of its rows from panel to panel.
struct LaneRows {
  unsigned first;
  Ball balls[kRowsPerLane] = {};
  std::uint32_t words[kRowsPerLane] = {};
  std::uint32_t totals[kRowsPerLane] = {};

  [[nodiscard]] __device__ unsigned row(unsigned r) const { return first + 8 * r; }

  /// Tests the greatest product against the set's ball, and only if that passes each of the others.
  __device__ void test(const ScreenJob& job, const BlockPicks& picks, unsigned panel,
                       const Products& products) {
    const unsigned set = lane_index() % kSets;
    const bool by_set = job.picks.set_balls != nullptr;
    const Ball set_ball = by_set ? job.picks.set_balls[panel * kSets + set] : Ball();
    bool any = !by_set;
#pragma unroll
    for (unsigned r = 0; r < kRowsPerLane; ++r) {
      int top = INT32_MIN;
#pragma unroll
      for (unsigned member = 0; member < kSetSize; ++member) {
        top = products.of(r, member) > top ? products.of(r, member) : top;
        totals[r] += member_weight(member) * products.of(r, member);
      }
      any |= may_touch(top, set_ball, balls[r]);
    }
    if (!any) return;
    unsigned touched[kRowsPerLane] = {};
#pragma unroll
    for (unsigned member = 0; member < kSetSize; ++member) {
      const std::uint32_t slot = picks.slot(panel, set * kSetSize + member);
      const Ball ball = slot == kNone ? Ball() : job.picks.balls[slot];
#pragma unroll
      for (unsigned r = 0; r < kRowsPerLane; ++r) {
        touched[r] |= (may_touch(products.of(r, member), ball, balls[r]) ? 1U : 0U) << member;
      }
    }
#pragma unroll
    for (unsigned r = 0; r < kRowsPerLane; ++r) words[r] |= field_of(job, panel, touched[r]);
  }

  __device__ void flush(const ScreenJob& job, unsigned panel) {
    const unsigned word = (panel - job.begin) * job.bits_per_set / 32;
#pragma unroll
    for (unsigned r = 0; r < kRowsPerLane; ++r) {
      if (row(r) < job.row_count) word_of(job, row(r), word, lane_index() % kSets) = words[r];
      words[r] = 0;
    }
  }
};

/// A block owns some rows and one part of their panels, which stream through two stages. Rows of
/// one slab stay in registers throughout; wider ones are loaded again for each panel. The bits are
/// exactly may_touch()'s, since products are integers and a set's test passes if a member's does.
template <unsigned kChunks>
__global__ void __launch_bounds__(kThreads, 1) fused_screen_kernel(ScreenJob job, unsigned slabs) {
  __shared__ Stage<kChunks> stages[2];
  BlockPicks picks(job, blockIdx.x);
  picks.keep(job, blockIdx.y * job.part_panels(), job.part_panels());
  if (picks.begin >= picks.end) return;  // the whole block
  stages[0].fetch(job, picks, picks.begin, 0);

  const unsigned warp_row = blockIdx.x * job.block_rows + threadIdx.x / kWarpSize * kWarpSize;
  const bool has_rows = warp_row < job.row_count;
  LaneRows rows{warp_row + lane_index() / 4};
  const int4* row_pieces[kRowsPerLane];
  int masks[kRowsPerLane];
#pragma unroll
  for (unsigned r = 0; r < kRowsPerLane; ++r) {
    const bool real = rows.row(r) < job.row_count;
    if (real) rows.balls[r] = job.row_balls[rows.row(r)];
    masks[r] = static_cast<int>(rows.row(r) - job.row_count) >> 31;  // all ones if it is real
    row_pieces[r] =
        reinterpret_cast<const int4*>(row_codes(job, real ? rows.row(r) : 0)) + lane_index() % 4;
  }

  RowCodes<kChunks> codes = {};
  unsigned turn = 0;
  for (unsigned panel = picks.begin; panel < picks.end; ++panel) {
    Products products = {};
#pragma unroll 1
    for (unsigned slab = 0; slab < slabs; ++slab, turn ^= 1) {
      if (slabs > 1 || panel == picks.begin) codes.load(row_pieces, masks, slab);
      __pipeline_wait_prior(0);
      __syncthreads();  // this stage is whole, and no one still reads the other
      const bool last_slab = slab + 1 == slabs;
      if (!last_slab || panel + 1 < picks.end) {
        stages[turn ^ 1].fetch(job, picks, last_slab ? panel + 1 : panel, last_slab ? 0 : slab + 1);
      }
      if (has_rows) stages[turn].multiply(codes, products);
    }
    rows.test(job, picks, panel, products);
    if ((panel + 1 - job.begin) * job.bits_per_set % 32 == 0 || panel + 1 == picks.end) {
      rows.flush(job, panel);
    }
  }

  std::uint32_t checksum = 0;
#pragma unroll
  for (unsigned r = 0; r < kRowsPerLane; ++r) checksum += row_weight(rows.row(r)) * rows.totals[r];
  checksum = lanes_sum<kWarpSize>(checksum * set_weight(lane_index() % kSets));
  if (lane_index() == 0) atomicAdd(&job.status->checksum, checksum);
}

}  // namespace

bool has_fused_screen() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, fused_screen_kernel<1>), "loading the kernels");
  return attributes.ptxVersion >= 75;
}

void fused_screen(const Gpu& gpu, const ScreenJob& job) {
  void (*const kernels[kMostChunks])(ScreenJob, unsigned) = {
      fused_screen_kernel<1>, fused_screen_kernel<2>, fused_screen_kernel<3>,
      fused_screen_kernel<4>, fused_screen_kernel<5>};
  const unsigned slabs = slabs_for(job.code_stride);
  launch(gpu, "screening", kernels[job.code_stride / slabs / kChunk - 1],
         {grid_of(job), job.block_rows}, job, slabs);
}

}  // namespace divgroup::gpu
