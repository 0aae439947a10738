#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sampling/medoids/facilities.hpp"
#include "sampling/medoids/point_tree.hpp"

namespace divgroup {

/// Of two points as far apart as any can be.
inline constexpr std::uint32_t kGreatestCost = 1U << 31;

/// A whole number in proportion to the metric's distance.
inline std::uint32_t cost_of(float squared, bool euclidean) {
  const float cost = euclidean ? std::sqrt(squared) : squared * 0x1p-31F;
  return static_cast<std::uint32_t>(std::min(cost, static_cast<float>(kGreatestCost)));
}

struct SearchWidth {
  std::size_t probes;
  std::size_t length;
};

/// Some rows' short lists of *centres*. A centre's *cell* is the rows that list it first.
struct PickCells {
  PickCells(MedoidContext& context, std::span<const std::uint32_t> rows,
            std::span<const std::uint32_t> centres, SearchWidth width)
      : euclidean(context.euclidean),
        tree(context, centres, width.probes),
        near(tree.search(rows, width.length)) {}

  [[nodiscard]] std::uint32_t least_cost(std::size_t row) const {
    return cost_of(near.squared(row, 0), euclidean);
  }

  /// Writes a row's offers from the centres, which are numbered from `first`, and returns their
  /// end.
  CandidateOffer* write_offers(std::size_t row, std::size_t first, CandidateOffer* offers) const {
    for (std::size_t rank = 0; rank < near.length; ++rank) {
      const std::uint32_t column = near.column(row, rank);
      if (column == kNone) break;
      *offers++ = {static_cast<std::uint32_t>(first + tree.member_at(column)),
                   cost_of(near.squared(row, rank), euclidean)};
    }
    return offers;
  }

  bool euclidean;
  PointTree tree;
  Neighbours near;
};

}  // namespace divgroup
