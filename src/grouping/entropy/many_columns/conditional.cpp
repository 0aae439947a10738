#include "grouping/entropy/many_columns/conditional.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

#include "grouping/entropy/measure.hpp"

namespace divgroup {
namespace {

/// The mean of `bits_of(column)` over the weighted tokens.
template <class BitsOf>
double mean_over_columns(const CountTable& table, const BitsOf& bits_of) {
  const double all = weighted_tokens(table);
  double bits = 0;
  for (std::size_t column = 0; column < table.columns(); ++column) {
    const double tokens = table.weights()[column] * static_cast<double>(table.totals()[column]);
    if (tokens > 0) bits += tokens / all * bits_of(column);
  }
  return bits;
}

/// Keeps at least the `most` largest counts that it is shown, but for counts of 1, which the bound
/// treats as it does loose tokens.
class LargestCounts {
 public:
  void add(std::uint64_t count, std::size_t most) {
    if (count <= floor_) return;
    counts_.push_back(count);
    if (counts_.size() < 2 * most) return;
    std::ranges::nth_element(counts_, counts_.begin() + static_cast<std::ptrdiff_t>(most - 1),
                             std::greater<>());
    counts_.resize(most);
    floor_ = counts_.back();
  }

  std::span<const std::uint64_t> falling() {
    std::ranges::sort(counts_, std::greater<>());
    return counts_;
  }

 private:
  std::vector<std::uint64_t> counts_;
  std::uint64_t floor_ = 1;
};

}  // namespace

double weighted_tokens(const CountTable& table) {
  return std::inner_product(table.weights().begin(), table.weights().end(), table.totals().begin(),
                            0.0);
}

double conditional_entropy_bits(const CountTable& table, const ColumnLoads& loads,
                                std::size_t per_word) {
  std::vector<std::uint64_t> whole(loads.groups());
  return mean_over_columns(table, [&](std::size_t column) {
    std::ranges::copy(loads.of_column(column), whole.begin());
    return entropy_of_loads(whole, per_word * table.totals()[column]);
  });
}

double conditional_entropy_bits(const CountTable& table, std::span<const std::uint32_t> group_of,
                                std::size_t groups, std::size_t per_word) {
  ColumnLoads loads(table.weights(), groups);
  for (std::size_t at = 0; at < group_of.size(); ++at)
    loads.add(table.row(at / per_word), group_of[at]);
  return conditional_entropy_bits(table, loads, per_word);
}

double conditional_bound_bits(const CountTable& table, std::size_t groups, std::size_t per_word) {
  std::vector<LargestCounts> largest(table.columns());
  for (std::size_t word = 0; word < table.size(); ++word) {
    for (const auto [column, count] : table.row(word))
      largest[column].add(count, groups / per_word + 1);
  }
  return mean_over_columns(table, [&](std::size_t column) {
    const std::span<const std::uint64_t> counts = largest[column].falling();
    std::vector<std::uint32_t> in_order(counts.size());
    std::iota(in_order.begin(), in_order.end(), 0);
    return entropy_bound(counts, in_order, groups, table.totals()[column], per_word).bits;
  });
}

}  // namespace divgroup
