#include "divgroup/distance.hpp"

#include "data/group_sizes.hpp"

namespace divgroup {

std::vector<std::uint32_t> group_by_distance(const Vectors& vectors, const DistanceOptions& options,
                                             const Execution& execution) {
  const std::vector<std::uint32_t> sizes =
      resolve_sizes(vectors.size(), options.groups, options.sizes);
  return cut_into_groups(
      farthest_first(vectors, {.seed = options.seed, .metric = options.metric}, execution), sizes);
}

}  // namespace divgroup
