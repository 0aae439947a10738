#include "devices/cross_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <tuple>
#include <utility>

#include "backend/space.hpp"
#include "data/total_count.hpp"
#include "divgroup/grouping.hpp"
#include "divgroup/vectors.hpp"
#include "grouping/entropy/many_columns/shared_terms.hpp"
#include "grouping/entropy/one_column/measure.hpp"
#include "grouping/entropy/one_column/partners.hpp"
#include "support/progress.hpp"
#include "support/random.hpp"
#include "support/sort_by_count.hpp"
#include "support/thread_team.hpp"

namespace divgroup {
namespace {

template <class Step>
CheckResult compare(std::string problem, Backend& tested, Backend& baseline, const Step& step) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  const auto actual = step(tested);
  const auto middle = Clock::now();
  const auto expected = step(baseline);
  const std::chrono::duration<double> seconds = middle - start;
  const std::chrono::duration<double> baseline_seconds = Clock::now() - middle;
  return {std::move(problem), actual == expected, seconds.count(), baseline_seconds.count()};
}

/// Rows of three terms, with small and large counts and loads.
CheckResult compare_screens(Backend& tested, Backend& baseline, const CheckSize& size,
                            Random& random) {
  const std::vector<double> weights = {0.3, 1, 1, 1, 1, 1, 1};
  const auto some_tokens = [&] { return 1 + random.below(random.below(40) == 0 ? 1 << 20 : 8); };
  ColumnLoads loads(weights, size.groups);
  for (std::uint32_t group = 0; group < size.groups; ++group) {
    const Term term = {static_cast<std::uint32_t>(random.below(weights.size())), some_tokens()};
    loads.add({&term, 1}, group);
  }
  std::vector<Term> terms;
  std::vector<CountRow> rows(std::min<std::size_t>(size.rows / 10, 1000));
  terms.reserve(3 * rows.size());
  for (CountRow& row : rows) {
    for (const std::uint64_t column :
         {std::uint64_t{0}, 1 + random.below(3), 4 + random.below(3)}) {
      terms.push_back({static_cast<std::uint32_t>(column), some_tokens()});
    }
    row = std::span(terms).last(3);
  }
  SharedTerms shared;
  const ScreenTask task = {loads.view(), shared.of(rows)};
  return compare(fmt::format("columns, {} rows x {} groups", rows.size(), size.groups), tested,
                 baseline, [&](Backend& backend) {
                   std::vector<double> least(rows.size() * task.loads.stride / kTileGroups);
                   backend.screen_tiles(task, least);
                   return least;
                 });
}

/// Two layers, of random rows and sums.
CheckResult compare_shortlists(Backend& tested, Backend& baseline, const CheckSize& size,
                               Random& random) {
  const auto words = static_cast<std::uint32_t>(std::min<std::size_t>(size.rows, 4095));
  const std::size_t stride = (size.dimensions + 3) / 4 * 4;
  std::vector<std::int32_t> rows(words * stride);
  std::vector<std::int64_t> sums(rows.size());
  for (std::int32_t& value : rows) value = static_cast<std::int32_t>(random.below(1 << 26));
  for (std::int64_t& value : sums) value = static_cast<std::int64_t>(random.below(1 << 28));
  std::vector<Seat> seats(words);
  for (std::uint32_t word = 0; word < words; ++word) seats[word] = {word, word, word, 0.1F};
  const std::uint32_t starts[] = {0, 1 + words / 8, words};
  const ShortlistTask task = {{rows.data(), nullptr, sums.data(), words, 0, words, stride},
                              {seats, starts}};
  ThreadTeam team(1);
  return compare(fmt::format("shortlist, {} x {}", words, stride), tested, baseline,
                 [&](Backend& backend) {
                   std::vector<Listing> listings(words);
                   backend.shortlist(task, listings, team);
                   return listings;
                 });
}

}  // namespace

std::vector<CheckResult> cross_check(Backend& tested, Backend& baseline, const CheckSize& size,
                                     const Execution& execution) {
  const Tick tick = progress_of(execution, "checking the device");
  Random random(0);
  std::vector<CheckResult> results;

  std::vector<std::uint64_t> counts(size.words);
  std::vector<std::uint32_t> group_of(size.words);
  for (std::size_t word = 0; word < size.words; ++word) {
    counts[word] = size.words / (word + 1);  // Zipf's law
    group_of[word] =
        word % 500 == 7 ? kNoGroup : static_cast<std::uint32_t>(random.below(size.groups));
  }
  const PartnerTable table(counts, indices_by_falling_count(counts), group_of,
                           loads_of(counts, group_of, size.groups), total_count(counts));
  results.push_back(
      compare(fmt::format("scan, {} words x {} groups", size.words, size.groups), tested, baseline,
              [&](Backend& backend) { return backend.scan(table.scan_input(true), tick); }));

  const std::uint32_t first = 0;
  for (const auto& [name, shift, metric] :
       {std::tuple("spread", -0.5, Metric::kCosine), std::tuple("crowded", 2.0, Metric::kCosine),
        std::tuple("Euclidean", 2.0, Metric::kEuclidean)}) {
    std::vector<float> values(size.rows * size.dimensions);
    for (float& value : values) value = static_cast<float>(random.uniform() + shift);
    const Vectors vectors(values, size.dimensions, execution);
    const Space space(vectors, metric);
    const OrderTask task = {.start = {&first, 1}, .limit = size.rows - 1};
    results.push_back(compare(
        fmt::format("order, {} x {}, {}", size.rows, size.dimensions, name), tested, baseline,
        [&](Backend& backend) { return backend.farthest_first(space.points(), task, tick); }));
  }

  results.push_back(compare_shortlists(tested, baseline, size, random));
  results.push_back(compare_screens(tested, baseline, size, random));
  return results;
}

}  // namespace divgroup
