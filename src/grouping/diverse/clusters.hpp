#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/shortlist.hpp"
#include "grouping/diverse/layers.hpp"
#include "grouping/diverse/workers.hpp"
#include "support/large_vector.hpp"
#include "support/random.hpp"

namespace divgroup {

/// For each tier, as many of its band's words as it has slots, which are alike. The draws decide
/// the samples, the ties and the order within a tier, and all later choices hang on those.
struct Clusters {
  Clusters(const Slots& slots, const SumsView& view, Random& random, Workers& workers);

  /// A row for each of these tiers: the mean of its words.
  [[nodiscard]] LargeVector<std::int32_t> means_of(std::span<const std::uint32_t> tiers,
                                                   const SumsView& view, Workers& workers) const;

  std::vector<std::uint32_t> words;
  std::vector<std::size_t> starts;  ///< Of each tier's words, and then the end.
};

}  // namespace divgroup
