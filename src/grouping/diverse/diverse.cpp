#include "divgroup/diverse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backend/device/choose_backend.hpp"
#include "data/while_unchanged.hpp"
#include "divgroup/entropy.hpp"
#include "divgroup/error.hpp"
#include "divgroup/memory.hpp"
#include "grouping/diverse/improve.hpp"
#include "grouping/diverse/passes.hpp"
#include "support/options.hpp"

namespace divgroup {

Diversified improve_diversity(std::span<const std::uint64_t> counts, const Vectors& vectors,
                              std::vector<std::uint32_t> group_of, const DiverseOptions& options,
                              const Execution& execution, std::span<const std::uint32_t> fixed) {
  if (!(options.entropy_slack >= 0)) {
    throw InputError(fmt::format("{} is {}; it must be 0 or more", option::kEntropySlack.name(),
                                 options.entropy_slack));
  }
  // Each group's sum, and each word's rank and slot.
  check_memory(8 * (options.groups * vectors.stride() + counts.size()),
               fmt::format("grouping {} rows", counts.size()), "use fewer groups or dimensions");
  // In each pass a word meets a layer. Its auction stays on the host, and takes about as long as
  // 400,000 multiply-adds.
  const LayerSizes sizes(counts.size(), options.groups);
  const auto words = static_cast<double>(counts.size());
  const auto met = [&](std::size_t layer) {
    return static_cast<double>(std::min(layer, options.groups));
  };
  const double meetings = met(sizes.to_build) + (options.effort - 1.0) * met(sizes.to_trade);
  // A wave has at most a word of each group. A GPU is waited for once in each, and a word's entry,
  // listing and move take about 100 bytes.
  const auto groups = static_cast<double>(options.groups);
  const double placed = words * options.effort;
  const JobSize size = {
      .products = words * meetings * static_cast<double>(vectors.dimensions()),
      .serial = 4e5 * placed / resolve_threads(execution.threads),
      .waits = placed / groups,
      .bytes = (4 * words + 8 * groups) * static_cast<double>(vectors.stride()) + 100 * placed};
  const auto for_large = choose_backend(execution, vectors, size, check_shortlists);
  const auto cpu = choose_backend({.device = Device::kCpu, .threads = 1});
  return while_unchanged(&vectors, execution, [&](const Execution& watched) {
    return diversify(counts, vectors, std::move(group_of), options,
                     {*for_large, execution.device == Device::kReference ? *for_large : *cpu},
                     watched, fixed);
  });
}

DiverseResult group_by_diversity(std::span<const std::uint64_t> counts, const Vectors& vectors,
                                 const DiverseOptions& options, const Execution& execution) {
  if (vectors.size() != counts.size()) {
    throw InputError(fmt::format("{} counts but {} vectors", counts.size(), vectors.size()));
  }
  EntropyResult start =
      group_by_entropy(counts, {options.groups, options.tolerance, options.initial}, execution);
  Diversified found =
      improve_diversity(counts, vectors, std::move(start.group_of), options, execution);
  DiverseResult result;
  result.group_of = std::move(found.group_of);
  result.entropy_bits = entropy_bits(counts, result.group_of, options.groups);
  result.bound_bits = start.bound_bits;
  result.scans = start.scans;
  result.mean_intra_distance = found.mean_intra_distance;
  return result;
}

}  // namespace divgroup
