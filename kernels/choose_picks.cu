#include "kernels/exact_similarity.cuh"
#include "kernels/launch.cuh"
#include "kernels/round.hpp"

namespace divgroup::gpu {
namespace {

constexpr unsigned kTileSide = kWarpSize;
constexpr unsigned kQuadsPerStep = kThreads / kTileSide;
constexpr unsigned kPairsPerThread = kTileSide / kWarps;

/// Quad `quad` of a candidate's row, or zeros past the end of either.
__device__ int4 candidate_quad(const Slots& slots, const Batch& batch, unsigned candidate,
                               unsigned quad) {
  if (candidate >= batch.size || quad >= slots.row_stride / 4) return {0, 0, 0, 0};
  return quads_of(slots, slots.positions[batch.slots[candidate]])[quad];
}

/// A block owns 32 x 32 pairs of candidates, and finds their exact similarities and conflicts. A
/// warp owns four rows of that tile and a lane one column, so a vote gives a word of conflicts.
__global__ void __launch_bounds__(kThreads) compare_kernel(Slots slots, Batch batch) {
  __shared__ int4 row_quads[kTileSide][kQuadsPerStep];
  __shared__ int4 column_quads[kTileSide][kQuadsPerStep + 1];  // padded against bank conflicts

  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned first_row = threadIdx.x / kWarpSize * kPairsPerThread;
  std::int64_t sums[kPairsPerThread] = {};
  for (unsigned step = 0; step < slots.row_stride / 4; step += kQuadsPerStep) {
    const unsigned member = threadIdx.x / kQuadsPerStep;
    const unsigned quad = threadIdx.x % kQuadsPerStep;
    row_quads[member][quad] =
        candidate_quad(slots, batch, blockIdx.y * kTileSide + member, step + quad);
    column_quads[member][quad] =
        candidate_quad(slots, batch, blockIdx.x * kTileSide + member, step + quad);
    __syncthreads();
    for (unsigned q = 0; q < kQuadsPerStep; ++q) {
      const int4 column_quad = column_quads[lane][q];
      for (unsigned k = 0; k < kPairsPerThread; ++k) {
        sums[k] += dot(row_quads[first_row + k][q], column_quad);
      }
    }
    __syncthreads();
  }

  const unsigned column = blockIdx.x * kTileSide + lane;
  for (unsigned k = 0; k < kPairsPerThread; ++k) {
    const unsigned row = blockIdx.y * kTileSide + first_row + k;
    if (row >= batch.size) return;  // the whole warp
    const bool conflict = column < batch.size && column != row && sums[k] > batch.nearest[row];
    if (conflict) batch.similarities[row * batch.size + column] = sums[k];
    const unsigned conflicts = __ballot_sync(kAllLanes, conflict);
    if (lane == 0) batch.conflicts[blockIdx.x * batch.size + row] = conflicts;
  }
}

/// When a row is picked: its `nearest` at that moment, then its slot. Picks come in rising turns.
struct Turn {
  std::int64_t nearest;
  std::uint32_t slot;

  __device__ bool operator<(const Turn& other) const {
    return nearest < other.nearest || (nearest == other.nearest && slot < other.slot);
  }
};

/// The `nearest` of a candidate whose turn does not come in this round.
constexpr std::int64_t kDeferred = INT64_MAX;

/// The `nearest` of a candidate at its turn, if the others' turns are as guessed. Each pick that
/// comes before it may put it off, which lets further picks come before it.
__device__ std::int64_t nearest_at_turn(const Batch& batch, unsigned candidate,
                                        const std::int64_t* guesses, const std::uint32_t* slot_of,
                                        Turn cut_off) {
  Turn turn{batch.nearest[candidate], slot_of[candidate]};
  for (bool put_off = true; put_off;) {
    put_off = false;
    for (unsigned word = 0; word * kWarpSize < batch.size; ++word) {
      for (unsigned bits = batch.conflicts[word * batch.size + candidate]; bits != 0;
           bits &= bits - 1) {
        const unsigned other = word * kWarpSize + __ffs(static_cast<int>(bits)) - 1;
        if (!(Turn{guesses[other], slot_of[other]} < turn)) continue;
        const std::int64_t similarity = batch.similarities[candidate * batch.size + other];
        if (similarity <= turn.nearest) continue;
        turn.nearest = similarity;
        if (!(turn < cut_off)) return kDeferred;
        put_off = true;
      }
    }
  }
  return turn.nearest;
}

/// One block guesses every candidate's turn from the last guesses until none changes, and ranks the
/// turns. Once the first k picks are right they stay right, one more pass puts every other guess
/// at or after the true turn of pick k + 1, and the next gets that pick right. So the only fixed
/// point is the plain algorithm's order. Conflicts are sparse, and a few passes usually reach it.
__global__ void __launch_bounds__(kThreads)
    order_kernel(Batch batch, std::size_t slot_count, std::uint32_t* picked_slots,
                 std::uint32_t* pick_count) {
  __shared__ std::int64_t guesses[2][kMaxBatch];
  __shared__ std::uint32_t slot_of[kMaxBatch];

  // The best slot outside the batch. Its turn can only get later.
  const Turn cut_off = batch.size < slot_count
                           ? Turn{batch.nearest[batch.size], batch.slots[batch.size]}
                           : Turn{kPicked, 0};
  for (unsigned j = threadIdx.x; j < batch.size; j += kThreads) {
    guesses[0][j] = batch.nearest[j];
    slot_of[j] = batch.slots[j];
  }
  __syncthreads();

  for (unsigned last = 0;; last ^= 1) {
    bool changed = false;
    for (unsigned j = threadIdx.x; j < batch.size; j += kThreads) {
      const std::int64_t guess = nearest_at_turn(batch, j, guesses[last], slot_of, cut_off);
      changed = changed || guess != guesses[last][j];
      guesses[last ^ 1][j] = guess;
    }
    if (__syncthreads_or(changed) == 0) break;
  }

  const std::int64_t* settled = guesses[0];  // both halves are now the same
  const auto turns_before = [&](Turn turn) {
    unsigned count = 0;
    for (unsigned i = 0; i < batch.size; ++i) count += Turn{settled[i], slot_of[i]} < turn ? 1 : 0;
    return count;
  };
  for (unsigned j = threadIdx.x; j < batch.size; j += kThreads) {
    if (settled[j] != kDeferred) picked_slots[turns_before({settled[j], slot_of[j]})] = slot_of[j];
  }
  if (threadIdx.x == 0) *pick_count = turns_before({kDeferred, 0});
}

}  // namespace

void choose_picks(const Gpu& gpu, const Slots& slots, const Batch& batch,
                  std::uint32_t* picked_slots, std::uint32_t* pick_count) {
  const unsigned tiles = blocks_for(batch.size, kTileSide);
  launch(gpu, "comparing the candidates", compare_kernel, dim3(tiles, tiles), slots, batch);
  launch(gpu, "ordering the candidates", order_kernel, 1, batch, slots.size, picked_slots,
         pick_count);
}

}  // namespace divgroup::gpu
