#include <fmt/format.h>

#include <algorithm>

#include "grouping/entropy/many_columns/column_search.hpp"
#include "support/random.hpp"

namespace divgroup {

/// Rows of three terms, with small and large counts and loads.
std::vector<CheckResult> check_tile_costs(Backend& tested, Backend& baseline, const CheckSize& size,
                                          const Execution& /*execution*/) {
  Random random(0);
  const std::vector<double> weights = {0.3, 1, 1, 1, 1, 1, 1};
  const auto some_tokens = [&] { return 1 + random.below(random.below(40) == 0 ? 1 << 20 : 8); };
  ColumnLoads loads(weights, size.groups);
  for (std::uint32_t group = 0; group < size.groups; ++group) {
    const Term term = {static_cast<std::uint32_t>(random.below(weights.size())), some_tokens()};
    loads.add({&term, 1}, group);
  }
  const std::size_t blocks = divide_up(size.groups, kTileGroups * ListFormat::kBlockTiles);
  std::vector<Term> terms;
  std::vector<std::uint32_t> starts = {0};
  std::vector<CountRow> rows(std::min<std::size_t>(size.rows / 10, kMostScreenedRows));
  terms.reserve(3 * rows.size());
  for (CountRow& row : rows) {
    for (const std::uint64_t column :
         {std::uint64_t{0}, 1 + random.below(3), 4 + random.below(3)}) {
      terms.push_back({static_cast<std::uint32_t>(column), some_tokens()});
    }
    row = std::span(terms).last(3);
    starts.push_back(starts.back() + static_cast<std::uint32_t>(1 + random.below(blocks)));
  }
  const TileCostTask task = {loads.view(), rows, starts};
  return {compare(fmt::format("columns, {} rows x {} groups", rows.size(), size.groups), tested,
                  baseline, [&](Backend& backend) {
                    std::vector<ListWord> lists(task.list_words());
                    backend.least_tile_costs(task, lists);
                    const auto bytes = std::as_bytes(std::span(lists));
                    return std::vector(bytes.begin(), bytes.end());
                  })};
}

}  // namespace divgroup
