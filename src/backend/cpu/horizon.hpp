#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/ranking.hpp"
#include "support/thread_team.hpp"

// Which rows wake. `priorities` go by position, and are kNoGap for rows that are out.
namespace divgroup::cpu {

/// Some rows, rising, in pieces that threads take one each.
using RowPieces = std::vector<std::vector<std::uint32_t>>;

RowPieces rows_ahead_of(std::span<const Priority> priorities, Place horizon, ThreadTeam& team);

template <class T>
std::vector<T> end_to_end(const std::vector<std::vector<T>>& pieces) {
  std::size_t size = 0;
  for (const std::vector<T>& piece : pieces) size += piece.size();
  std::vector<T> all;
  all.reserve(size);
  for (const std::vector<T>& piece : pieces) all.insert(all.end(), piece.begin(), piece.end());
  return all;
}

/// The place of HorizonSample's rank, with about so many rows ahead of it.
Place estimate_horizon(std::span<const Priority> priorities, std::size_t rows);

}  // namespace divgroup::cpu
