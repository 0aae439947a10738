#include "divgroup/distance.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backend/choose_backend.hpp"
#include "divgroup/error.hpp"
#include "sizes/sizes.hpp"
#include "support/progress.hpp"
#include "support/random.hpp"

namespace divgroup {
namespace {

/// The pairs that the first `picks` picks among `rows` rows compare.
std::uint64_t pairs_compared(std::uint64_t picks, std::uint64_t rows) {
  return picks * (2 * rows - picks) / 2;
}

std::uint32_t first_position(const Vectors& vectors, const std::vector<std::uint32_t>& present,
                             const OrderOptions& options) {
  if (!options.first) return static_cast<std::uint32_t>(Random(options.seed).below(present.size()));
  if (*options.first >= vectors.size()) {
    throw InputError(fmt::format("the first row is {}, but there are only {} rows", *options.first,
                                 vectors.size()));
  }
  if (vectors.is_missing(*options.first)) {
    throw InputError(fmt::format("row {} cannot come first: its vector is zero", *options.first));
  }
  return static_cast<std::uint32_t>(std::ranges::lower_bound(present, *options.first) -
                                    present.begin());
}

}  // namespace

std::vector<std::uint32_t> farthest_first(const Vectors& vectors, const OrderOptions& options,
                                          const Execution& execution) {
  std::vector<std::uint32_t> present;
  std::vector<std::uint32_t> missing;
  for (std::uint32_t row = 0; row < vectors.size(); ++row) {
    (vectors.is_missing(row) ? missing : present).push_back(row);
  }
  const std::uint32_t first =
      present.empty() && !options.first ? 0 : first_position(vectors, present, options);
  const std::size_t picks = std::min(options.limit, present.size());
  const std::uint64_t pairs = pairs_compared(picks, present.size());
  const auto backend = choose_backend(
      execution, static_cast<double>(pairs) * static_cast<double>(vectors.dimensions()));

  std::vector<std::uint32_t> order;
  if (picks > 0) {
    const UnitRows rows{vectors.direction(0).data(), vectors.stride(), present};
    order = backend->farthest_first(rows, first, picks, [&](std::uint64_t done, std::uint64_t) {
      report_progress(execution, "ordering", pairs_compared(done, present.size()), pairs);
    });
    for (std::uint32_t& pick : order) pick = present[pick];
  }
  missing.resize(std::min(missing.size(), options.limit - picks));
  order.insert(order.end(), missing.begin(), missing.end());
  return order;
}

std::vector<std::uint32_t> group_by_distance(const Vectors& vectors, const DistanceOptions& options,
                                             const Execution& execution) {
  const std::vector<std::uint32_t> sizes =
      resolve_sizes(vectors.size(), options.groups, options.sizes);
  return cut_into_groups(farthest_first(vectors, {.seed = options.seed}, execution), sizes);
}

}  // namespace divgroup
