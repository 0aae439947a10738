#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/grouping/tile_words.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// Backend::least_tile_costs on the GPU, in two halves between which the host is free. The loads
/// stay there from batch to batch.
class TileCosts {
 public:
  explicit TileCosts(Gpu& gpu) : gpu_(gpu) {}

  /// Queues all the work, and reads none of the loads afterwards.
  void start(const TileCostTask& task);

  /// Waits for the lists. Throws DeviceError if they fail their check.
  void finish(std::span<ListWord> lists);

 private:
  /// The arrays share an allocation.
  struct Space {
    DeviceArray<BusWord> state;
    DeviceArray<double> least;  ///< At [row * tiles + tile].
    DeviceArray<BusWord> output;
  };

  Gpu& gpu_;
  std::optional<Space> space_;
  DeviceArray<BusWord> input_{gpu_};
  TileWords words_;
  std::vector<BusWord> output_;
};

}  // namespace divgroup::gpu
