#include "divgroup/diverse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backend/choose_backend.hpp"
#include "diverse/layers.hpp"
#include "diverse/passes.hpp"
#include "divgroup/entropy.hpp"
#include "divgroup/error.hpp"
#include "divgroup/evaluate.hpp"

namespace divgroup {

DiverseResult group_by_diversity(std::span<const std::uint64_t> counts, const Vectors& vectors,
                                 const DiverseOptions& options, const Execution& execution) {
  if (vectors.size() != counts.size()) {
    throw InputError(fmt::format("{} counts but {} vectors", counts.size(), vectors.size()));
  }
  if (!(options.entropy_slack >= 0)) {
    throw InputError(
        fmt::format("the entropy slack is {}; it must be 0 or more", options.entropy_slack));
  }
  EntropyResult start =
      group_by_entropy(counts, {options.groups, options.tolerance, options.initial}, execution);
  const double multiply_adds = 2.0 * options.effort *
                               static_cast<double>(counts.size() * vectors.dimensions()) *
                               static_cast<double>(std::min(options.groups, kLargestLayer));
  const auto for_large = choose_backend(execution, multiply_adds);
  const auto cpu = choose_backend({.device = Device::kCpu, .threads = 1});
  DiverseResult result;
  result.group_of = diversify(
      counts, vectors, std::move(start.group_of), options,
      {*for_large, execution.device == Device::kReference ? *for_large : *cpu}, execution);
  result.entropy_bits = entropy_bits(counts, result.group_of, options.groups);
  result.bound_bits = start.bound_bits;
  result.mean_intra_distance = mean_intra_distance(vectors, result.group_of, options.groups);
  return result;
}

}  // namespace divgroup
