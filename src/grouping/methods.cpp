#include "grouping/methods.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "data/group_sizes.hpp"
#include "divgroup/names.hpp"
#include "grouping/by_columns.hpp"
#include "grouping/diverse/improve.hpp"
#include "grouping/gaps.hpp"
#include "grouping/random/random_groups.hpp"

namespace divgroup {
namespace {

GroupResult measured(const MethodTask& task, std::vector<std::uint32_t> group_of) {
  const std::size_t groups = task.sizes.size();
  const double bits = entropy_bits(task.input.counts, group_of, groups);
  return {std::move(group_of), groups, bits, entropy_bound_bits(task.input.counts, groups)};
}

GroupResult by_entropy(const MethodTask& task) {
  const CountTable* table = task.input.table;
  if (table != nullptr && table->columns() > 1) return group_by_columns(task, *table);
  if (task.options.per_word.value_or(1) > 1)
    return group_by_columns(task, CountTable::dense(task.input.counts, 1));

  const std::size_t groups = task.sizes.size();
  EntropyResult found = group_by_entropy(
      task.input.counts, {groups, task.options.tolerance, task.options.initial}, task.execution);
  GroupResult result = {std::move(found.group_of), groups, found.entropy_bits, found.bound_bits,
                        found.scans};
  if (table != nullptr) {
    result.conditional_entropy_bits = result.entropy_bits;
    result.conditional_bound_bits = result.bound_bits;
  }
  return result;
}

GroupResult by_context(const MethodTask& task) { return group_by_columns(task, *task.input.table); }

GroupResult by_diversity(const MethodTask& task) {
  const GroupOptions& options = task.options;
  const std::size_t groups = task.sizes.size();
  DiverseResult result = group_by_diversity(task.input.counts, *task.input.vectors,
                                            {groups, options.effort, options.entropy_slack,
                                             options.seed, options.tolerance, options.initial},
                                            task.execution);
  return {std::move(result.group_of), groups,       result.entropy_bits,
          result.bound_bits,          result.scans, result.mean_intra_distance};
}

std::vector<std::uint32_t> diversify_new_words(const GroupInput& input, const GroupOptions& options,
                                               std::vector<std::uint32_t> group_of,
                                               const Execution& execution) {
  const std::size_t groups = options.groups.value_or(0);
  const WithoutGaps ids(gaps_of(group_of, groups), groups);
  return ids.reopen(
      improve_diversity(input.counts, *input.vectors, ids.close(group_of),
                        {ids.groups(), options.effort, options.entropy_slack, options.seed},
                        execution, ids.close(options.initial))
          .group_of);
}

GroupResult by_distance(const MethodTask& task) {
  const DistanceOptions options = {
      .sizes = task.sizes, .seed = task.options.seed, .metric = task.options.metric};
  return measured(task, group_by_distance(*task.input.vectors, options, task.execution));
}

GroupResult at_random(const MethodTask& task) {
  Random random(task.options.seed);
  return measured(task, deal_at_random(task.input.counts.size(), task.sizes, random));
}

GroupResult with_poisson_sizes(const MethodTask& task) {
  Random random(task.options.seed);
  const std::size_t words = task.input.counts.size();
  const std::vector<std::uint32_t> sizes = poisson_sizes(words, task.sizes.size(), random);
  return measured(task, deal_at_random(words, sizes, random));
}

GroupResult with_gaussian_sizes(const MethodTask& task) {
  Random random(task.options.seed);
  const std::size_t words = task.input.counts.size();
  const std::size_t groups = task.sizes.size();
  // Equal sizes have no spread to fit, so with a given number of groups it is the Poisson's.
  const double mean = static_cast<double>(words) / static_cast<double>(groups);
  const double deviation = task.options.groups ? std::sqrt(mean) : standard_deviation(task.sizes);
  const std::vector<std::uint32_t> sizes = gaussian_sizes(words, groups, deviation, random);
  return measured(task, deal_at_random(words, sizes, random));
}

constexpr auto kMethods = std::to_array<MethodEntry>({
    {.method = Method::kEntropy,
     .name = "entropy",
     .run = by_entropy,
     .takes_initial = true,
     .takes_columns = true,
     .takes_seed = false},
    {.method = Method::kDistance,
     .name = "distance",
     .run = by_distance,
     .needs_vectors = true,
     .takes_metric = true},
    {.method = Method::kDiverse,
     .name = "diverse",
     .run = by_diversity,
     .needs_vectors = true,
     .reads_rows_on_host = true,
     .takes_initial = true,
     .takes_effort = true,
     .takes_slack = true,
     .refine_new_words = diversify_new_words},
    {.method = Method::kContext,
     .name = "context",
     .run = by_context,
     .takes_initial = true,
     .takes_effort = true,
     .takes_columns = true,
     .needs_neighbours = true,
     .takes_seed = false},
    {.method = Method::kRandom, .name = "random", .run = at_random},
    {.method = Method::kPoisson, .name = "poisson", .run = with_poisson_sizes},
    {.method = Method::kGaussian, .name = "gaussian", .run = with_gaussian_sizes},
});

constexpr auto kMethodNames = [] {
  std::array<NamedChoice<Method>, kMethods.size()> names = {};
  std::ranges::transform(kMethods, names.begin(), [](const MethodEntry& entry) {
    return NamedChoice<Method>{entry.name, entry.method};
  });
  return names;
}();

}  // namespace

template <>
NamedChoices<Method> named_choices() {
  return kMethodNames;
}

std::span<const MethodEntry> methods() { return kMethods; }

const MethodEntry& entry_of(Method method) {
  const auto* entry = std::ranges::find(kMethods, method, &MethodEntry::method);
  if (entry == kMethods.end()) {
    throw OptionError(fmt::format("no method has the value {}", static_cast<int>(method)));
  }
  return *entry;
}

}  // namespace divgroup
