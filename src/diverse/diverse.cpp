#include "divgroup/diverse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "devices/choose_backend.hpp"
#include "diverse/improve.hpp"
#include "diverse/layers.hpp"
#include "diverse/passes.hpp"
#include "divgroup/entropy.hpp"
#include "divgroup/error.hpp"
#include "divgroup/evaluate.hpp"
#include "support/options.hpp"

namespace divgroup {

std::vector<std::uint32_t> improve_diversity(std::span<const std::uint64_t> counts,
                                             const Vectors& vectors,
                                             std::vector<std::uint32_t> group_of,
                                             const DiverseOptions& options,
                                             const Execution& execution,
                                             std::span<const std::uint32_t> fixed) {
  if (!(options.entropy_slack >= 0)) {
    throw InputError(fmt::format("{} is {}; it must be 0 or more", option::kEntropySlack.name(),
                                 options.entropy_slack));
  }
  // In each pass a word meets a layer twice. The assignment, which stays on the host, takes about
  // as long as meeting 20,000 words more: 70% of the time of a million words on two cores.
  const double values =
      1.0 * options.effort * static_cast<double>(counts.size() * vectors.dimensions());
  const auto for_large = choose_backend(
      execution,
      {.products = 2 * values * static_cast<double>(std::min(options.groups, kLargestLayer)),
       .serial = 20'000 * values});
  const auto cpu = choose_backend({.device = Device::kCpu, .threads = 1});
  return diversify(counts, vectors, std::move(group_of), options,
                   {*for_large, execution.device == Device::kReference ? *for_large : *cpu},
                   execution, fixed);
}

DiverseResult group_by_diversity(std::span<const std::uint64_t> counts, const Vectors& vectors,
                                 const DiverseOptions& options, const Execution& execution) {
  if (vectors.size() != counts.size()) {
    throw InputError(fmt::format("{} counts but {} vectors", counts.size(), vectors.size()));
  }
  EntropyResult start =
      group_by_entropy(counts, {options.groups, options.tolerance, options.initial}, execution);
  DiverseResult result;
  result.group_of =
      improve_diversity(counts, vectors, std::move(start.group_of), options, execution);
  result.entropy_bits = entropy_bits(counts, result.group_of, options.groups);
  result.bound_bits = start.bound_bits;
  result.scans = start.scans;
  result.mean_intra_distance = mean_intra_distance(vectors, result.group_of, options.groups);
  return result;
}

}  // namespace divgroup
