#include "grouping/entropy/many_columns/conditional.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <vector>

#include "grouping/entropy/entropy_sum.hpp"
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
    if (count < words_with_.size()) ++words_with_[count];
    if (count <= floor_) return;
    counts_.push_back(count);
    if (counts_.size() < 2 * most) return;
    std::ranges::nth_element(counts_, counts_.begin() + static_cast<std::ptrdiff_t>(most - 1),
                             std::greater<>());
    counts_.resize(most);
    floor_ = counts_.back();
  }

  std::span<const std::uint64_t> falling(std::size_t most) {
    std::ranges::sort(counts_, std::greater<>());
    for (std::size_t count = words_with_.size() - 1; count > 1 && counts_.size() < most; --count)
      counts_.resize(std::min(most, counts_.size() + words_with_[count]), count);
    return counts_;
  }

 private:
  std::array<std::uint32_t, 32> words_with_ = {};  // each small count
  std::vector<std::uint64_t> counts_;              // larger ones
  std::uint64_t floor_ = words_with_.size() - 1;
};

}  // namespace

double weighted_tokens(const CountTable& table) {
  return std::inner_product(table.weights().begin(), table.weights().end(), table.totals().begin(),
                            0.0);
}

double conditional_entropy_bits(const CountTable& table, const ColumnLoads& loads,
                                std::size_t per_word) {
  const LoadsView& view = loads.view();
  return mean_over_columns(table, [&](std::size_t column) {
    EntropySum sum(per_word * table.totals()[column]);
    // Neighbours count apart, since most have the same load and would wait for each other.
    std::array<std::array<std::uint32_t, kSmallLoads + 1>, 4> groups_with = {};
    const std::size_t first = column * view.stride;
    for (std::size_t group = 0; group < loads.groups(); ++group) {
      const std::uint8_t small = view.small[first + group];
      ++groups_with[group % groups_with.size()][small];
      if (small == kSmallLoads) sum.add(static_cast<std::uint64_t>(view.loads[first + group]));
    }
    for (std::size_t load = 1; load < kSmallLoads; ++load) {
      for (const auto& counted : groups_with) {
        if (counted[load] > 0) sum.add(load, counted[load]);
      }
    }
    return sum.bits();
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
  const std::size_t most = groups / per_word + 1;
  std::vector<LargestCounts> largest(table.columns());
  for (std::size_t word = 0; word < table.size(); ++word) {
    for (const auto [column, count] : table.row(word)) largest[column].add(count, most);
  }
  return mean_over_columns(table, [&](std::size_t column) {
    const std::span<const std::uint64_t> counts = largest[column].falling(most);
    std::vector<std::uint32_t> in_order(counts.size());
    std::iota(in_order.begin(), in_order.end(), 0);
    return entropy_bound(counts, in_order, groups, table.totals()[column], per_word).bits;
  });
}

}  // namespace divgroup
