#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backend/cross_check.hpp"
#include "divgroup/diverse.hpp"

namespace divgroup {

struct Diversified {
  std::vector<std::uint32_t> group_of;
  std::optional<double> mean_intra_distance;

  bool operator==(const Diversified&) const = default;
};

/// The diverse method's passes on a complete grouping. A word stays where `fixed`, unless that is
/// empty, has a group for it.
Diversified improve_diversity(std::span<const std::uint64_t> counts, const Vectors& vectors,
                              std::vector<std::uint32_t> group_of, const DiverseOptions& options,
                              const Execution& execution,
                              std::span<const std::uint32_t> fixed = {});

/// Compares two back ends' shortlist().
CrossCheck check_shortlists;

}  // namespace divgroup
