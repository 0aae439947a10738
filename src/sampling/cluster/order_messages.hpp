#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/standings.hpp"
#include "sampling/cluster/split.hpp"

// What worker_order.cpp and cluster_field.cpp say to each other.
namespace divgroup {

/// The most candidates in a cluster's round, and the most picks in one letter.
inline constexpr std::size_t kClusterBatch = 8192;

struct SentPick {
  Home home;
  std::uint32_t rank = 0;
};

/// Its position is the worker's own.
struct SentCandidate {
  Gap gap = 0;
  std::uint32_t position = 0;
  std::uint32_t owner = 0;
};

}  // namespace divgroup
