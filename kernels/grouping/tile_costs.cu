#include "kernels/grouping/tile_costs.hpp"

#include <algorithm>
#include <vector>

#include "kernels/runtime/warp.cuh"

namespace divgroup::gpu {
namespace {

static_assert(kTileGroups == kWarpSize);

/// A thread owns a change, and no two changes have the same cell.
__global__ void __launch_bounds__(kThreads)
    change_loads_kernel(const TileCosts::Change* changes, std::size_t size, double* loads) {
  if (thread_index() < size) loads[changes[thread_index()].cell] = changes[thread_index()].load;
}

struct ColumnJob {
  const double* loads;
  const double* weights;
  const double* small_costs;
  const Term* terms;  ///< Each row's in turn.
  const std::uint32_t* ends;
  std::size_t stride;
  std::size_t tiles_at_once;
  double* least;
};

/// A warp owns a row and a tile, and a lane one group of it, whose cost never leaves its register.
/// Blocks that run together differ in their row, and so share their loads in the cache. A lane adds
/// the terms in the CPU's order, from the same function or its table, so it gets the same bits.
__global__ void __launch_bounds__(kThreads) screen_tiles_kernel(ColumnJob job) {
  const std::size_t row = blockIdx.x;
  const std::size_t tiles = job.stride / kTileGroups;
  for (std::size_t tile = blockIdx.y * kWarps + threadIdx.x / kWarpSize; tile < tiles;
       tile += job.tiles_at_once) {
    double cost = 0;
    for (std::uint32_t at = row == 0 ? 0 : job.ends[row - 1]; at < job.ends[row]; ++at) {
      const Term term = job.terms[at];
      const double load = job.loads[term.column * job.stride + tile * kTileGroups + lane_index()];
      const auto count = static_cast<double>(term.count);
      const double each =
          term.count < kSmallCounts && load < kSmallLoads
              ? job.small_costs[term.count * kSmallLoads + static_cast<unsigned>(load)]
              : token_cost(count, load);
      cost += job.weights[term.column] * count * each;
    }
    cost = warp_fold(cost, [](double a, double b) { return a < b ? a : b; });
    if (lane_index() == 0) job.least[row * tiles + tile] = cost;
  }
}

}  // namespace

void TileCosts::update_loads(const TileCostTask& task) {
  const LoadsView& view = task.loads;
  if (task.is_first) {
    loads_.assign({view.loads, view.columns * view.stride});
    weights_.assign({view.weights, view.columns});
    small_costs_.assign({view.small_costs, kSmallCounts * kSmallLoads});
    return;
  }
  if (task.changed_cells.empty()) return;
  std::vector<std::uint32_t> cells(task.changed_cells.begin(), task.changed_cells.end());
  std::ranges::sort(cells);
  cells.erase(std::ranges::unique(cells).begin(), cells.end());
  std::vector<Change> changes(cells.size());
  for (std::size_t at = 0; at < cells.size(); ++at)
    changes[at] = {view.loads[cells[at]], cells[at]};
  changes_.assign(changes);
  launch(gpu_, "changing loads", change_loads_kernel, blocks_for(changes.size(), kThreads),
         changes_.data(), changes.size(), loads_.data());
}

void TileCosts::run(const TileCostTask& task, std::span<double> least) {
  update_loads(task);
  const RowBatch& batch = task.batch;
  std::vector<Term> terms(batch.ends[batch.rows - 1]);
  for (std::size_t at = 0; at < terms.size(); ++at) terms[at] = batch.terms[batch.term_of[at]];
  terms_.assign(terms);
  ends_.assign({batch.ends, batch.rows});
  least_.reserve(least.size());

  constexpr unsigned kMostBlocksInY = 65535;
  const dim3 blocks(static_cast<unsigned>(batch.rows),
                    std::min(blocks_for(task.loads.stride, kThreads), kMostBlocksInY));
  launch(gpu_, "screening groups", screen_tiles_kernel, {blocks, kThreads},
         ColumnJob{loads_.data(), weights_.data(), small_costs_.data(), terms_.data(), ends_.data(),
                   task.loads.stride, std::size_t{blocks.y} * kWarps, least_.data()});
  gpu_.download(least_.data(), least);
}

}  // namespace divgroup::gpu
