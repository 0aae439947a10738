#include "divgroup/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/group_sizes.hpp"
#include "data/total_count.hpp"
#include "divgroup/entropy.hpp"
#include "grouping/entropy/measure.hpp"
#include "grouping/keep_entropy.hpp"
#include "report/figures.hpp"
#include "support/progress.hpp"

namespace divgroup {
namespace {

std::vector<std::size_t> numbers_to_try(std::span<const std::uint64_t> counts,
                                        const SweepOptions& options) {
  if (options.keep_entropy) return {groups_to_keep(*options.keep_entropy, counts)};
  std::vector<std::size_t> numbers(options.groups.begin(), options.groups.end());
  if (numbers.empty()) {
    for (std::size_t power = 1; power < counts.size(); power *= 10) {
      for (const std::size_t digit : {2, 5, 10})
        numbers.push_back(std::min(digit * power, counts.size()));
    }
    numbers.push_back(counts.size());
  }
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  return numbers;
}

Report report_of_sweep(std::span<const std::uint64_t> counts, const Sweep& found) {
  constexpr std::string_view kCells = "{:>9}  {:>10}  {:>12}  {:>13}";
  Report report;
  add_count(report, "words", counts.size());
  add_count(report, "tokens", total_count(counts));
  report.figures.push_back({"word_entropy_bits", found.word_entropy_bits});
  report.lines.push_back(
      {"the words' entropy", fmt::format("{:.6f} bits", found.word_entropy_bits)});
  report.lines.push_back(
      {"groups", fmt::format(kCells, "bits", "share kept", "tokens alone", "largest group")});
  for (std::size_t at = 0; at < found.rows.size(); ++at) {
    const SweepRow& row = found.rows[at];
    const std::string key = fmt::format("rows.{}.", at);
    report.figures.insert(report.figures.end(),
                          {{key + "groups", std::uint64_t{row.groups}},
                           {key + "entropy_bits", row.entropy_bits},
                           {key + "entropy_bound_bits", row.bound_bits},
                           {key + "entropy_share", row.entropy_share},
                           {key + "alone_share", row.alone_share},
                           {key + "largest_group", std::uint64_t{row.largest_group}}});
    report.lines.push_back(
        {Report::number(row.groups),
         fmt::format(kCells, fmt::format("{:.6f}", row.entropy_bits), percent(row.entropy_share),
                     percent(row.alone_share), Report::number(row.largest_group))});
  }
  return report;
}

}  // namespace

Sweep sweep(std::span<const std::uint64_t> counts, const SweepOptions& options,
            const Execution& execution) {
  if (options.keep_entropy) check_keep_entropy(*options.keep_entropy, !options.groups.empty());
  const std::vector<std::size_t> numbers = numbers_to_try(counts, options);
  for (const std::size_t groups : numbers) check_group_count(counts.size(), groups);
  Sweep found;
  found.word_entropy_bits = entropy_of_loads(counts, total_count(counts));
  const auto tick = [&] {
    report_progress(execution, "sweeping", found.rows.size(), numbers.size());
  };
  Execution within = execution;
  within.on_progress = [&](const Progress&) { return tick(), true; };
  for (const std::size_t groups : numbers) {
    tick();
    const EntropyResult result = group_by_entropy(counts, {.groups = groups}, within);
    const std::vector<std::uint32_t> sizes = sizes_of(result.group_of, groups);
    found.rows.push_back(
        {groups, result.entropy_bits, result.bound_bits,
         found.word_entropy_bits > 0 ? result.entropy_bits / found.word_entropy_bits : 1,
         share_alone(counts, result.group_of, sizes), std::ranges::max(sizes)});
  }
  found.report = report_of_sweep(counts, found);
  return found;
}

}  // namespace divgroup
