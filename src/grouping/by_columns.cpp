#include "grouping/by_columns.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/device/choose_backend.hpp"
#include "grouping/entropy/many_columns/column_search.hpp"
#include "grouping/entropy/measure.hpp"
#include "support/progress.hpp"

namespace divgroup {

namespace {

/// A screen prices every group once for each different count, of which T tokens allow no more than
/// sqrt(2T). Keeping one column's groups in order costs as much as some 500 prices a word.
bool has_many_different_counts(const CountTable& table, std::size_t groups) {
  if (table.columns() != 1) return false;
  const auto words = static_cast<double>(table.size());
  const double different = std::min(words, std::sqrt(2 * static_cast<double>(table.totals()[0])));
  return different * static_cast<double>(groups) > 500 * words;
}

ColumnResult search_on_device(const CountTable& table, const ColumnOptions& options,
                              const Execution& execution) {
  const std::size_t groups = options.groups;
  // Screening a pair takes as long as some 20 multiply-adds of bytes, and placing a word 100,000.
  const auto words = static_cast<double>(table.size());
  const bool are_many = groups > kMostUnscreenedGroups;
  const bool by_load = are_many && has_many_different_counts(table, groups);
  const double pairs = are_many && !by_load ? words * static_cast<double>(groups) : 0;
  const auto backend =
      choose_backend(execution, {.products = 20 * pairs, .serial = 1e5 * words}, check_tile_costs);
  const auto make_chooser = [&](const ColumnLoads& loads) {
    if (execution.device == Device::kReference) return make_plain_chooser(loads);
    if (by_load) return make_lightest_chooser(loads);
    const cpu::Kernels& kernels = cpu::chosen_kernels();
    if (are_many)
      return make_tile_chooser(loads, kernels, backend.get(), backend->tile_cost_batch());
    return make_sieve_chooser(loads, kernels, make_tile_chooser(loads, kernels));
  };
  return search_columns(table, options, make_chooser, progress_of(execution, "placing words"));
}

}  // namespace

std::vector<std::uint32_t> place_among_fixed(const GroupInput& input, const GroupOptions& options,
                                             std::span<const std::uint32_t> words,
                                             std::span<const std::uint32_t> fixed,
                                             std::size_t groups, const Execution& execution) {
  std::vector<std::uint64_t> counts(words.size());
  std::ranges::transform(words, counts.begin(), [&](auto word) { return input.counts[word]; });
  Term term;
  const auto fixed_row = [&](std::size_t word) {
    term.count = input.counts[word];
    return input.table != nullptr ? input.table->row(word) : CountRow(&term, 1);
  };
  return search_on_device(
             input.table != nullptr ? input.table->select(words) : CountTable::dense(counts, 1),
             {.groups = groups,
              .per_word = options.per_word.value_or(1),
              .tolerance = options.tolerance,
              .effort = options.effort,
              .fixed = fixed,
              .fixed_row = fixed_row},
             execution)
      .group_of;
}

GroupResult group_by_columns(const MethodTask& task, const CountTable& table) {
  const GroupOptions& options = task.options;
  const std::size_t groups = task.sizes.size();
  const std::size_t per_word = options.per_word.value_or(1);
  ColumnResult found = search_on_device(
      table, {groups, per_word, options.tolerance, options.effort, options.initial},
      task.execution);

  const double bits = entropy_of_sets(task.input.counts, found.group_of, groups, per_word);
  GroupResult result = {
      .group_of = std::move(found.group_of),
      .groups = groups,
      .entropy_bits = bits,
      .bound_bits = bound_past_rounding(bits, bound_of_sets(task.input.counts, groups, per_word)),
      .scans = found.rounds,
      .per_word = per_word};
  if (task.input.table != nullptr) {
    result.conditional_entropy_bits = found.entropy_bits;
    result.conditional_bound_bits = found.bound_bits;
  }
  return result;
}

}  // namespace divgroup
