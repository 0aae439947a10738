#include "divgroup/group.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "divgroup/distance.hpp"
#include "divgroup/entropy.hpp"
#include "divgroup/error.hpp"
#include "divgroup/metaphone.hpp"
#include "group/pins.hpp"
#include "random/random_groups.hpp"
#include "sizes/sizes.hpp"

namespace divgroup {
namespace {

void check(const GroupInput& input, const GroupOptions& options) {
  const std::size_t words = input.counts.size();
  if (input.vectors != nullptr && input.vectors->size() != words) {
    throw InputError(fmt::format("{} counts but {} vectors", words, input.vectors->size()));
  }
  if (input.words != nullptr && input.words->size() != words) {
    throw InputError(fmt::format("{} counts but {} words", words, input.words->size()));
  }
  if (!options.groups && input.words == nullptr) {
    throw InputError("give the number of groups; without words, Metaphone cannot choose it");
  }
  const bool diverse = options.method == Method::kDiverse;
  if ((diverse || options.method == Method::kDistance) && input.vectors == nullptr) {
    throw InputError("this method needs word vectors");
  }
  if (!diverse && options.method != Method::kEntropy && !options.initial.empty()) {
    throw InputError("this method cannot start from an initial grouping");
  }
  if (options.method != Method::kDistance && options.metric != Metric::kCosine) {
    throw InputError("only the distance method takes a metric other than cosine");
  }
}

/// The sizes that `random` and `distance` fill, and that the other methods start from.
std::vector<std::uint32_t> default_sizes(const GroupInput& input, const GroupOptions& options) {
  const std::size_t words = input.counts.size();
  return options.groups ? resolve_sizes(words, *options.groups, {})
                        : resolve_sizes(words, 0, metaphone_sizes(*input.words));
}

std::vector<std::uint32_t> group_at_random(std::size_t words, std::vector<std::uint32_t> sizes,
                                           const GroupOptions& options) {
  Random random(options.seed);
  if (options.method == Method::kPoisson) sizes = poisson_sizes(words, sizes.size(), random);
  if (options.method == Method::kGaussian) {
    // Equal sizes have no spread to fit, so with a given number of groups it is the Poisson's.
    const double mean = static_cast<double>(words) / static_cast<double>(sizes.size());
    const double deviation = options.groups ? std::sqrt(mean) : standard_deviation(sizes);
    sizes = gaussian_sizes(words, sizes.size(), deviation, random);
  }
  return deal_at_random(words, sizes, random);
}

GroupResult group_without_pins(const GroupInput& input, const GroupOptions& options,
                               const Execution& execution) {
  std::vector<std::uint32_t> sizes = default_sizes(input, options);
  const std::size_t groups = sizes.size();
  if (options.method == Method::kEntropy) {
    EntropyResult result =
        group_by_entropy(input.counts, {groups, options.tolerance, options.initial}, execution);
    return {std::move(result.group_of), groups, result.entropy_bits, result.bound_bits};
  }
  if (options.method == Method::kDiverse) {
    DiverseResult result = group_by_diversity(input.counts, *input.vectors,
                                              {groups, options.effort, options.entropy_slack,
                                               options.seed, options.tolerance, options.initial},
                                              execution);
    return {std::move(result.group_of), groups, result.entropy_bits, result.bound_bits};
  }
  std::vector<std::uint32_t> group_of =
      options.method == Method::kDistance
          ? group_by_distance(*input.vectors,
                              {.sizes = sizes, .seed = options.seed, .metric = options.metric},
                              execution)
          : group_at_random(input.counts.size(), std::move(sizes), options);
  const double bits = entropy_bits(input.counts, group_of, groups);
  return {std::move(group_of), groups, bits, entropy_bound_bits(input.counts, groups)};
}

}  // namespace

GroupResult group(const GroupInput& input, const GroupOptions& options,
                  const Execution& execution) {
  check(input, options);
  if (options.pinned.empty()) return group_without_pins(input, options, execution);
  return group_around_pins(input, options,
                           [&](const GroupInput& rest, const GroupOptions& for_rest) {
                             return group_without_pins(rest, for_rest, execution);
                           });
}

}  // namespace divgroup
