#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "divgroup/count_table.hpp"
#include "divgroup/grouping.hpp"
#include "tests/support/generators.hpp"

// Seeded tables of counts, and the objective as its definition states it.
namespace divgroup::test {

/// Each column has counts of that shape for about `percent` of the words, in its own order.
inline CountTable random_table(Random& random, std::size_t words, std::size_t columns,
                               CountShape shape, unsigned percent = 60) {
  std::vector<std::vector<std::uint64_t>> by_column(columns);
  std::vector<double> weights(columns, 1);
  weights[0] = 0.3;
  for (auto& counts : by_column) {
    counts = random_counts(random, words, shape);
    random.shuffle(counts);
  }
  const std::uint64_t room = shape == CountShape::kHuge ? 16 * columns : 1;  // for K and the sum
  std::vector<CountTable::Entry> entries;
  std::vector<std::size_t> ends;
  for (std::size_t word = 0; word < words; ++word) {
    for (std::uint32_t column = 0; column < columns; ++column) {
      if (random.below(100) < percent) entries.push_back({column, by_column[column][word] / room});
    }
    ends.push_back(entries.size());
  }
  return {entries, ends, weights};
}

/// Copies of 200 rows, some of which are far commoner than others.
inline CountTable table_with_runs(Random& random, std::size_t words, CountShape shape) {
  std::vector<std::uint32_t> rows(words);
  for (std::uint32_t& row : rows) row = random.below(1 + random.below(1 + random.below(200)));
  const CountTable few = random_table(random, 200, 4, shape);
  if (shape != CountShape::kHuge) return few.select(rows);
  std::vector<std::uint64_t> counts(4 * words);  // smaller, to leave room for the copies
  for (std::size_t word = 0; word < words; ++word) {
    for (const auto [column, count] : few.row(rows[word]))
      counts[4 * word + column] = count / words;
  }
  return CountTable::dense(counts, 4);
}

/// The weighted sum of L ln L over all loads.
inline long double plain_objective(const CountTable& table, std::span<const std::uint32_t> group_of,
                                   std::size_t groups) {
  const std::size_t per_word = group_of.size() / table.size();
  std::vector<long double> loads(table.columns() * groups);
  for (std::size_t at = 0; at < group_of.size(); ++at) {
    if (group_of[at] == kNoGroup) continue;
    for (const auto [column, count] : table.row(at / per_word))
      loads[column * groups + group_of[at]] += count;
  }
  long double sum = 0;
  for (std::size_t cell = 0; cell < loads.size(); ++cell) {
    if (loads[cell] > 0) sum += table.weights()[cell / groups] * loads[cell] * logl(loads[cell]);
  }
  return sum;
}

/// H(group | column) of a complete grouping.
inline double plain_conditional_bits(const CountTable& table,
                                     std::span<const std::uint32_t> group_of, std::size_t groups) {
  const std::size_t per_word = group_of.size() / table.size();
  long double tokens = 0;
  long double undivided = 0;
  for (std::size_t column = 0; column < table.columns(); ++column) {
    const auto total = static_cast<long double>(per_word * table.totals()[column]);
    tokens += table.weights()[column] * total;
    if (total > 0) undivided += table.weights()[column] * total * logl(total);
  }
  if (tokens == 0) return 0;
  return static_cast<double>((undivided - plain_objective(table, group_of, groups)) / tokens /
                             logl(2));
}

}  // namespace divgroup::test
