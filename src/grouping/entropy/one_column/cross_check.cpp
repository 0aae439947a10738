#include <fmt/format.h>

#include "data/total_count.hpp"
#include "divgroup/grouping.hpp"
#include "grouping/entropy/measure.hpp"
#include "grouping/entropy/one_column/partners.hpp"
#include "grouping/entropy/one_column/search.hpp"
#include "support/progress.hpp"
#include "support/random.hpp"
#include "support/sort_by_count.hpp"

namespace divgroup {

std::vector<CheckResult> check_scans(Backend& tested, Backend& baseline, const CheckSize& size,
                                     const Execution& execution) {
  const Tick tick = progress_of(execution, "checking the device");
  Random random(0);
  std::vector<std::uint64_t> counts(size.words);
  std::vector<std::uint32_t> group_of(size.words);
  for (std::size_t word = 0; word < size.words; ++word) {
    counts[word] = size.words / (word + 1);  // Zipf's law
    group_of[word] =
        word % 500 == 7 ? kNoGroup : static_cast<std::uint32_t>(random.below(size.groups));
  }
  const PartnerTable table(counts, indices_by_falling_count(counts), group_of,
                           loads_of(counts, group_of, size.groups), total_count(counts));
  return {compare(fmt::format("scan, {} words x {} groups", size.words, size.groups), tested,
                  baseline,
                  [&](Backend& backend) { return backend.scan(table.scan_input(true), tick); })};
}

}  // namespace divgroup
