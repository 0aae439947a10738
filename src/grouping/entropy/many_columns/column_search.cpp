#include "grouping/entropy/many_columns/column_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>

#include "data/group_sizes.hpp"
#include "grouping/entropy/many_columns/add_pass.hpp"
#include "grouping/entropy/many_columns/conditional.hpp"
#include "grouping/entropy/many_columns/trades.hpp"
#include "grouping/entropy/measure.hpp"
#include "support/options.hpp"
#include "support/sort_by_count.hpp"

namespace divgroup {
namespace {

/// After the heaviest-first pass the light words have levelled the loads, and only heavy ones gain.
constexpr std::size_t kWordsInRound = 1024;

/// Groups that share their heavy words rise and fall together, which lowers the busiest load of a
/// batch. So one word in this many may repeat a set, and the heaviest come first.
constexpr std::size_t kWordsForARepeat = 256;

std::uint32_t hash_of_row(CountRow row) {
  std::uint64_t hash = 0;
  for (const auto [column, count] : row) hash += scramble(count << 20 ^ column);
  return static_cast<std::uint32_t>(hash >> 32);
}

/// Sorts keys whose low halves rise already.
void sort_by_high_half(std::span<std::uint64_t> keys, LargeVector<std::uint64_t>& room) {
  constexpr std::size_t kDigits = 256;
  if (keys.size() < kDigits / 2) {
    std::ranges::sort(keys);
    return;
  }
  room.resize(std::max(room.size(), keys.size()));
  std::span<std::uint64_t> other(room.data(), keys.size());
  for (int shift = 32; shift < 64; shift += 8, std::swap(keys, other)) {
    std::array<std::uint32_t, kDigits> next = {};
    for (const std::uint64_t key : keys) ++next[(key >> shift) % kDigits];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (const std::uint64_t key : keys) other[next[(key >> shift) % kDigits]++] = key;
  }
}

/// The words by falling count. Among equal counts, equal rows come together, in no telling order.
std::vector<std::uint32_t> order_rows(const CountTable& table,
                                      std::span<const std::uint64_t> sums) {
  LargeVector<std::uint32_t> hashes(table.size());
  for (std::size_t word = 0; word < table.size(); ++word)
    hashes[word] = hash_of_row(table.row(word));
  std::vector<std::uint32_t> order = indices_by_falling_count(sums);
  LargeVector<std::uint64_t> keys;
  LargeVector<std::uint64_t> room;
  keys.reserve(order.size());
  room.reserve(order.size());
  for (std::size_t begin = 0; begin < order.size(); begin += keys.size()) {
    keys.clear();
    for (std::size_t at = begin; at < order.size() && sums[order[at]] == sums[order[begin]]; ++at) {
      keys.push_back(std::uint64_t{hashes[order[at]]} << 32 | order[at]);
    }
    sort_by_high_half(keys, room);
    for (std::size_t at = 0; at < keys.size(); ++at)
      order[begin + at] = static_cast<std::uint32_t>(keys[at]);
  }
  return order;
}

class ColumnSearch {
 public:
  ColumnSearch(const CountTable& table, const ColumnOptions& options,
               const ChooserMaker& make_chooser, const Tick& tick)
      : table_(table),
        options_(options),
        make_chooser_(make_chooser),
        tick_(tick),
        sums_(table.row_sums()),
        order_(order_rows(table, sums_)),
        loads_(table.weights(), options.groups),
        placement_(table.size(), options.groups, options.per_word),
        taken_(options.per_word > 1 ? table.size() + options.fixed.size() / options.per_word : 0),
        tolerance_(options.tolerance * kLn2 * static_cast<double>(options.per_word) *
                   weighted_tokens(table)) {}

  ColumnResult run() && {
    const auto first_unseen =
        std::ranges::partition_point(order_, [&](auto word) { return sums_[word] > 0; });
    const std::span<const std::uint32_t> seen(order_.begin(), first_unseen);
    adopt_fixed();
    adopt_initial();
    const std::vector<std::uint32_t> added = without_groups(seen);
    double tokens = 0;
    for (const std::uint32_t word : added) tokens += static_cast<double>(sums_[word]);
    const bool is_routing = table_.kind() == CountTable::Kind::kSources;
    std::unique_ptr<Chooser> chooser =
        AddPass(loads_, placement_, taken_, tokens,
                is_routing ? table_.size() / kWordsForARepeat : 0)
            .run(added, [&](std::uint32_t word) { return table_.row(word); }, make_chooser_, tick_);

    ColumnResult result;
    if (options_.fixed.empty()) {
      result.bound_bits = conditional_bound_bits(table_, options_.groups, options_.per_word);
      result.entropy_bits = conditional_entropy_bits(table_, loads_, options_.per_word);
    }
    if (!options_.fixed.empty() || result.bound_bits - result.entropy_bits > options_.tolerance) {
      const std::size_t words =
          added.size() == seen.size() ? kWordsInRound : std::max(kWordsInRound, seen.size());
      const auto reuse = [&](const ColumnLoads& loads) {
        return chooser ? std::move(chooser) : make_chooser_(loads);
      };
      result.rounds = trade(table_, seen, {tolerance_, words, options_.effort * words}, loads_,
                            placement_, reuse, tick_);
    }
    deal_unseen(without_groups({first_unseen, order_.end()}));
    if (options_.fixed.empty() && (fill_empty_groups() || result.rounds > 0)) {
      result.entropy_bits = conditional_entropy_bits(table_, loads_, options_.per_word);
    }
    result.bound_bits = bound_past_rounding(result.entropy_bits, result.bound_bits);
    result.group_of = std::move(placement_).release();
    return result;
  }

 private:
  void adopt_fixed() {
    const std::size_t per_word = options_.per_word;
    for (std::size_t word = 0; word < options_.fixed.size() / per_word; ++word) {
      const std::span<const std::uint32_t> groups =
          options_.fixed.subspan(word * per_word, per_word);
      if (per_word > 1 && std::ranges::count(groups, kNoGroup) == 0) taken_.insert(groups);
      for (const std::uint32_t group : groups) {
        if (group == kNoGroup) continue;
        loads_.add(options_.fixed_row(word), group);
        placement_.add_fixed_word(group);
      }
    }
  }

  void adopt_initial() {
    const std::size_t per_word = options_.per_word;
    for (std::size_t word = 0; word < options_.initial.size() / per_word; ++word) {
      const std::span<const std::uint32_t> groups =
          options_.initial.subspan(word * per_word, per_word);
      if (std::ranges::count(groups, kNoGroup) > 0) continue;
      for (const std::uint32_t group : groups) {
        if (std::ranges::count(groups, group) > 1) {
          throw InputError(
              fmt::format("{} gives word {} group {} twice", option::kInitial.name(), word, group));
        }
        loads_.add(table_.row(word), group);
      }
      placement_.place(word, groups);
      if (per_word > 1) taken_.insert(groups);
    }
  }

  [[nodiscard]] std::vector<std::uint32_t> without_groups(
      std::span<const std::uint32_t> words) const {
    if (options_.initial.empty()) return {words.begin(), words.end()};
    std::vector<std::uint32_t> left;
    std::ranges::copy_if(words, std::back_inserter(left),
                         [&](auto word) { return placement_.has(word, kNoGroup); });
    return left;
  }

  /// Words of count 0 cost nothing anywhere, but will turn up in other text. So they are spread as
  /// if each counted 1 in a column of their own, away from overloaded groups where enough others
  /// exist.
  void deal_unseen(std::span<const std::uint32_t> words) {
    if (words.empty()) return;
    static constexpr double kWeight[] = {1};
    static constexpr Term kOnce[] = {{0, 1}};
    static constexpr Term kShunned[] = {{0, std::uint64_t{1} << 40}};
    std::vector<double> totals(options_.groups);
    for (std::size_t column = 0; column < table_.columns(); ++column) {
      std::ranges::transform(totals, loads_.of_column(column), totals.begin(), std::plus<>());
    }
    const double level = 1.1 * std::accumulate(totals.begin(), totals.end(), 0.0) /
                         static_cast<double>(totals.size());
    const auto light = static_cast<std::size_t>(
        std::ranges::count_if(totals, [&](double total) { return total <= level; }));
    ColumnLoads unseen(kWeight, options_.groups);
    for (std::uint32_t group = 0; group < options_.groups && light + 3 >= 4 * options_.per_word;
         ++group) {
      if (totals[group] > level) unseen.add(kShunned, group);
    }
    AddPass(unseen, placement_, taken_, /*tokens=*/std::numeric_limits<double>::infinity())
        .run(words, [](std::uint32_t) { return CountRow(kOnce); }, make_chooser_, tick_);
  }

  /// Only a start can leave one. Splitting a load never lowers entropy.
  bool fill_empty_groups() {
    const bool any = placement_.first_empty() != kNoGroup;
    for (auto word = order_.rbegin(); placement_.first_empty() != kNoGroup; ++word) {
      for (const std::uint32_t from : placement_.groups_of(*word)) {
        const std::uint32_t to = placement_.first_empty();
        if (to == kNoGroup || placement_.sizes()[from] == 1) continue;
        placement_.move(*word, from, to);
        loads_.remove(table_.row(*word), from);
        loads_.add(table_.row(*word), to);
      }
    }
    return any;
  }

  const CountTable& table_;
  const ColumnOptions& options_;
  const ChooserMaker& make_chooser_;
  const Tick& tick_;
  std::vector<std::uint64_t> sums_;
  std::vector<std::uint32_t> order_;
  ColumnLoads loads_;
  Placement placement_;
  TakenSets taken_;
  double tolerance_;  // in the unit of costs
};

}  // namespace

std::size_t estimate_different_rows(const CountTable& table) {
  std::vector<bool> is_hit(std::bit_ceil(8 * table.size()));  // so one row in 16 is missed at most
  std::size_t different = 0;
  for (std::size_t word = 0; word < table.size(); ++word) {
    const std::size_t bit = hash_of_row(table.row(word)) & (is_hit.size() - 1);
    different += is_hit[bit] ? 0 : 1;
    is_hit[bit] = true;
  }
  return different;
}

ColumnResult search_columns(const CountTable& table, const ColumnOptions& options,
                            const ChooserMaker& make_chooser, const Tick& tick) {
  if (options.fixed.empty()) check_group_count(table.size(), options.groups);
  check_per_word(options.per_word, options.groups);
  check_tolerance(options.tolerance);
  if (!options.initial.empty())
    check_group_ids(options.initial, table.size() * options.per_word, options.groups);
  return ColumnSearch(table, options, make_chooser, tick).run();
}

}  // namespace divgroup
