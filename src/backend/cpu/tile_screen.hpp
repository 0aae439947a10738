#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/cpu/shared_terms.hpp"
#include "backend/simd.hpp"
#include "backend/tile_costs.hpp"
#include "support/large_vector.hpp"
#include "support/thread_team.hpp"

namespace divgroup::cpu {

/// Backend::least_tile_costs on the CPU. Workers read a copy of the loads, so that the calling
/// thread can change its own meanwhile.
class TileScreen {
 public:
  TileScreen(const Kernels& kernels, ThreadTeam& team)
      : loops_(kernels.columns), team_(team), rooms_(team.size()) {}

  [[nodiscard]] ScreenPace pace() const { return {.overlaps = team_.size() > 1}; }

  void run(const TileCostTask& task, std::span<ListWord> lists);

 private:
  struct alignas(64) Room {
    LargeVector<double> costs;
    std::vector<TileCost> best;
  };

  LoadsView update_copy(const TileCostTask& task);

  const ColumnKernels& loops_;
  ThreadTeam& team_;
  SharedTerms shared_;
  LargeVector<double> loads_;
  LargeVector<std::uint8_t> small_;
  LargeVector<double> least_;  // at [row * tiles + tile]
  std::vector<Room> rooms_;    // for each thread
};

}  // namespace divgroup::cpu
