#include "grouping/by_columns.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/device/choose_backend.hpp"
#include "backend/device/cuda_loader.hpp"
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

/// Each different row is screened, but for those that find empty groups. By bench/context_work.cpp,
/// a pair of a row and a group takes as long as some 300 multiply-adds of bytes, and a word's share
/// of the host's work 60,000.
JobSize size_of_screened_search(const CountTable& table, const ColumnOptions& options) {
  const bool starts_empty = options.initial.empty() && options.fixed.empty();
  const std::size_t different = estimate_different_rows(table);
  const std::size_t alone =
      starts_empty ? options.groups / std::max<std::size_t>(options.per_word, 1) : 0;
  const auto screened = static_cast<double>(different - std::min(different, alone));
  return {.products = 300 * screened * static_cast<double>(options.groups),
          .serial = 6e4 * static_cast<double>(table.size())};
}

ColumnResult search_on_device(const CountTable& table, const ColumnOptions& options,
                              const Execution& execution) {
  const std::size_t groups = options.groups;
  const bool are_many = groups > kMostUnscreenedGroups;
  const bool by_load = are_many && has_many_different_counts(table, groups);
  const bool may_choose_gpu =
      are_many && !by_load && execution.device == Device::kAuto && has_nvidia_driver();
  const auto backend = choose_backend(
      execution, may_choose_gpu ? size_of_screened_search(table, options) : JobSize{},
      check_tile_costs);
  const auto make_chooser = [&](const ColumnLoads& loads) {
    if (execution.device == Device::kReference) return make_plain_chooser(loads);
    if (by_load) return make_lightest_chooser(loads);
    const cpu::Kernels& kernels = cpu::chosen_kernels();
    return are_many ? make_tile_chooser(loads, kernels, screening_by(*backend))
                    : make_sieve_chooser(loads, kernels);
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
