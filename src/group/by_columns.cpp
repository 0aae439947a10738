#include "group/by_columns.hpp"

#include <utility>

#include "columns/column_search.hpp"
#include "devices/choose_backend.hpp"
#include "entropy/measure.hpp"
#include "support/progress.hpp"

namespace divgroup {

GroupResult group_by_columns(const MethodTask& task, const CountTable& table) {
  const GroupOptions& options = task.options;
  const std::size_t groups = task.sizes.size();
  const std::size_t per_word = options.per_word.value_or(1);
  // Screening a pair takes as long as some 20 multiply-adds of bytes, and placing a word 100,000.
  const auto words = static_cast<double>(table.size());
  const double pairs = groups > kMostUnscreenedGroups ? words * static_cast<double>(groups) : 0;
  const auto backend =
      choose_backend(task.execution, {.products = 20 * pairs, .serial = 1e5 * words});
  const auto make_chooser = [&](const ColumnLoads& loads) {
    if (task.execution.device == Device::kReference) return make_plain_chooser(loads);
    const cpu::Kernels& kernels = cpu::chosen_kernels();
    if (pairs > 0) return make_tile_chooser(loads, kernels, backend.get(), backend->screen_batch());
    return make_sieve_chooser(loads, kernels, make_tile_chooser(loads, kernels));
  };
  ColumnResult found =
      search_columns(table, {groups, per_word, options.tolerance, options.effort, options.initial},
                     make_chooser, progress_of(task.execution, "placing words"));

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
