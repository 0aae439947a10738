#include "divgroup/tabulate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "data/merge.hpp"
#include "data/renumber.hpp"
#include "data/token_ids.hpp"
#include "divgroup/error.hpp"
#include "grouping/methods.hpp"
#include "support/large_vector.hpp"
#include "support/options.hpp"
#include "support/progress.hpp"

namespace divgroup {
namespace {

// The columns of one side, after those of the common words.
constexpr std::uint32_t kEdgeNeighbour = kCommonNeighbours;
constexpr std::uint32_t kOtherNeighbour = kCommonNeighbours + 1;
constexpr std::uint32_t kColumnsPerSide = kCommonNeighbours + 2;
constexpr std::uint32_t kNeighbourColumns = 1 + 2 * kColumnsPerSide;

/// A source, and the table's row for each of its words, or kNoWord if that was pruned.
struct PlacedSource {
  const Vocabulary* counted = nullptr;
  std::vector<std::uint32_t> rows;
};

/// As put_first(). `rows` gets each word's index in `kept`, or kNoWord.
Vocabulary with_first(const WordList& first, const Vocabulary& kept, ThreadTeam& team,
                      std::vector<std::uint32_t>& rows) {
  WordList words = first;
  std::vector<std::uint64_t> counts(first.size());
  rows.assign(first.size(), kNoWord);
  const std::vector<std::uint32_t> places =
      places_among(first, WordIndex(first), kept.words(), team);
  for (std::uint32_t word = 0; word < kept.size(); ++word) {
    if (places[word] == kNoWord) {
      words.push_back(kept.words()[word]);
      counts.push_back(kept.counts()[word]);
      rows.push_back(word);
    } else {
      counts[places[word]] = kept.counts()[word];
      rows[places[word]] = word;
    }
  }
  return {std::move(words), std::move(counts)};
}

Vocabulary pruned(Vocabulary sum, const TabulateOptions& options) {
  if (!options.by_token_id) return prune(std::move(sum), options.prune);
  const std::vector<std::uint32_t> ids = token_ids_spelt_by(sum.words());
  return by_token_id(prune(std::move(sum), options.prune),
                     ids.empty() ? 0 : std::size_t{std::ranges::max(ids)} + 1);
}

Vocabulary pruned_sum(std::span<const Vocabulary> sources, const TabulateOptions& options,
                      ThreadTeam& team) {
  Vocabulary sum =
      sources.size() == 1
          ? Vocabulary(sources[0].words(), {sources[0].counts().begin(), sources[0].counts().end()})
          : merge_counts(sources, team);
  if (options.first == nullptr) return pruned(std::move(sum), options);
  std::vector<std::uint32_t> rows;
  Vocabulary all = with_first(*options.first, sum, team, rows);
  const bool prunes = options.prune.min_count > 0 || options.prune.max_words < sum.size();
  if (!prunes && !options.by_token_id) return all;
  Vocabulary kept = with_first(*options.first, pruned(std::move(sum), options), team, rows);
  std::vector<std::uint64_t> counts(kept.counts().begin(), kept.counts().end());
  std::ranges::copy(all.counts().first(options.first->size()), counts.begin());
  return {std::move(kept).words(), std::move(counts)};
}

std::vector<PlacedSource> place_sources(std::span<const Vocabulary> sources, const Vocabulary& sum,
                                        ThreadTeam& team) {
  std::vector<PlacedSource> placed;
  std::optional<WordIndex> index;
  for (const Vocabulary& source : sources) {
    std::vector<std::uint32_t> rows(source.size());
    if (source.words() == sum.words()) {
      std::iota(rows.begin(), rows.end(), 0);
    } else {
      if (!index) index.emplace(sum.words());
      rows = places_among(sum.words(), *index, source.words(), team);
    }
    for (std::uint32_t& row : rows) {  // a pruned token id still has a row
      if (row != kNoWord && sum.counts()[row] == 0) row = kNoWord;
    }
    placed.push_back({&source, std::move(rows)});
  }
  return placed;
}

std::uint64_t tokens_kept(const PlacedSource& source) {
  std::uint64_t tokens = 0;
  for (std::size_t word = 0; word < source.rows.size(); ++word) {
    if (source.rows[word] != kNoWord) tokens += source.counted->counts()[word];
  }
  return tokens;
}

/// For each word, its column on either side of another.
std::vector<std::uint8_t> columns_as_neighbour(const Vocabulary& sum) {
  std::vector<std::uint32_t> words(sum.size());
  std::iota(words.begin(), words.end(), 0);
  std::vector<std::uint32_t> common(std::min(kCommonNeighbours, sum.size()));
  std::ranges::partial_sort_copy(words, common, [&](std::uint32_t a, std::uint32_t b) {
    return sum.counts()[a] != sum.counts()[b] ? sum.counts()[a] > sum.counts()[b]
                                              : sum.words()[a] < sum.words()[b];
  });
  std::vector<std::uint8_t> columns(sum.size(), kOtherNeighbour);
  for (std::size_t rank = 0; rank < common.size(); ++rank) {
    columns[common[rank]] = static_cast<std::uint8_t>(rank);
  }
  return columns;
}

/// Calls `add(row, column, count)` for a source's neighbours, whose columns begin at `first`.
template <class Add>
void add_neighbour_entries(const PlacedSource& source, std::span<const std::uint8_t> column_of_row,
                           std::uint32_t first, const Add& add) {
  const std::span<const std::uint64_t> counts = source.counted->counts();
  std::vector<std::uint8_t> column_of(counts.size(), kOtherNeighbour);
  for (std::size_t word = 0; word < counts.size(); ++word) {
    if (source.rows[word] != kNoWord) column_of[word] = column_of_row[source.rows[word]];
  }
  // What is known of a word's neighbours on one side.
  struct Side {
    std::uint32_t first_column;
    std::vector<std::uint64_t> others;  // the different ones, each unknown token as one more
  };
  Side left_side = {first + 1, {counts.begin(), counts.end()}};
  Side right_side = {first + 1 + kColumnsPerSide, left_side.others};
  std::vector<std::uint8_t> common_kinds(counts.size());
  const auto add_side = [&](std::uint32_t word, std::uint32_t neighbour, std::uint64_t count,
                            Side& side) {
    if (word == kLineEdge || source.rows[word] == kNoWord) return;
    const std::uint32_t column = neighbour == kLineEdge ? kEdgeNeighbour : column_of[neighbour];
    side.others[word] -= column == kOtherNeighbour ? count - 1 : count;
    if (column == kOtherNeighbour) return;
    add(source.rows[word], side.first_column + column, count);
    ++common_kinds[word];
  };
  for (const auto& [left, right, count] : source.counted->neighbours()) {
    add_side(right, left, count, left_side);
    add_side(left, right, count, right_side);
  }
  for (std::size_t word = 0; word < counts.size(); ++word) {
    const std::uint32_t row = source.rows[word];
    if (row == kNoWord) continue;
    add(row, first, (common_kinds[word] + left_side.others[word] + right_side.others[word]) / 2);
    for (const Side* side : {&left_side, &right_side}) {
      add(row, side->first_column + kOtherNeighbour, side->others[word]);
    }
  }
}

/// The entries of all rows, and where each row ends. `list_entries(add)` is called twice: to
/// measure the rows, and to fill them.
template <class ListEntries>
auto entries_by_row(std::size_t rows, const ListEntries& list_entries) {
  std::vector<std::size_t> next(rows);
  list_entries([&](std::uint32_t row, std::uint32_t, std::uint64_t count) {
    next[row] += count > 0 ? 1 : 0;
  });
  std::size_t size = 0;
  for (std::size_t& start : next) size += std::exchange(start, size);
  auto entries = large_container<std::vector<CountTable::Entry>>(size);
  list_entries([&](std::uint32_t row, std::uint32_t column, std::uint64_t count) {
    if (count > 0) entries[next[row]++] = {column, count};
  });
  return std::pair(std::move(entries), std::move(next));
}

CountTable table_of_sources(std::span<const PlacedSource> sources, const Vocabulary& sum) {
  auto [entries, ends] = entries_by_row(sum.size(), [&](const auto& add) {
    for (std::uint32_t column = 0; column < sources.size(); ++column) {
      const auto& [counted, rows] = sources[column];
      for (std::size_t word = 0; word < rows.size(); ++word) {
        if (rows[word] != kNoWord) add(rows[word], column, counted->counts()[word]);
      }
    }
  });
  return {std::move(entries), std::move(ends), std::vector<double>(sources.size(), 1)};
}

CountTable table_of_neighbours(std::span<const PlacedSource> sources, const Vocabulary& sum,
                               bool balance_each) {
  const std::vector<std::uint8_t> column_of_row = columns_as_neighbour(sum);
  auto [entries, ends] = entries_by_row(sum.size(), [&](const auto& add) {
    for (std::uint32_t at = 0; at < sources.size(); ++at) {
      add_neighbour_entries(sources[at], column_of_row, balance_each ? at * kNeighbourColumns : 0,
                            add);
    }
  });
  std::vector<double> weights((balance_each ? sources.size() : 1) * kNeighbourColumns, 1);
  for (std::size_t first = 0; first < weights.size(); first += kNeighbourColumns) {
    weights[first] = kWholeCountWeight;
  }
  return {std::move(entries), std::move(ends), std::move(weights), CountTable::Kind::kNeighbours};
}

void check_some_have_neighbours(std::span<const Vocabulary> sources) {
  if (std::ranges::all_of(sources, [](const Vocabulary& one) { return one.total() == 0; })) return;
  if (std::ranges::all_of(sources,
                          [](const Vocabulary& one) { return one.neighbours().empty(); })) {
    throw InputError(
        fmt::format("{} needs the words' neighbours, which plain counts lack; give {}",
                    option::kMethod.choosing("Method", "context"),
                    in_terms("a corpus to count_neighbours()", "a corpus",
                             "a corpus to `divgroup.count(corpus, neighbours=True)`")));
  }
}

}  // namespace

void check_sources(std::span<const std::uint64_t> tokens, std::span<const std::string> names) {
  const auto empty = static_cast<std::size_t>(std::ranges::find(tokens, 0) - tokens.begin());
  if (empty == tokens.size()) return;
  throw InputError(
      fmt::format("the source {} is empty: it has no tokens for {} to balance; leave it out",
                  empty < names.size() ? names[empty] : fmt::format("at index {}", empty),
                  option::kBalanceEach.name()));
}

Tabulated put_first(const WordList& first, const Tabulated& counted, const Execution& execution) {
  ThreadTeam team(execution.threads);
  std::vector<std::uint32_t> rows;
  Tabulated grown = {with_first(first, counted.vocabulary, team, rows), {}};
  if (counted.table) grown.table = counted.table->select(rows);
  return grown;
}

Tabulated tabulate(std::vector<Vocabulary> sources, const TabulateOptions& options,
                   const Execution& execution) {
  if (!options.balance_each) {
    std::erase_if(sources, [](const Vocabulary& source) { return source.size() == 0; });
    if (options.neighbours && sources.size() > 1) {  // different neighbours do not add up
      sources.front() = merge(sources, execution);
      sources.resize(1);
    }
  }
  if (options.neighbours) check_some_have_neighbours(sources);
  const bool has_table = options.neighbours || options.balance_each;
  if (!has_table && !options.by_token_id && options.first == nullptr && sources.size() == 1 &&
      sources[0].neighbours().empty()) {
    return {prune(std::move(sources[0]), options.prune), {}};  // without a copy
  }
  ThreadTeam team(execution.threads);
  Vocabulary sum = pruned_sum(sources, options, team);
  if (!has_table) return {std::move(sum), {}};

  report_progress(execution, "tabulating", 0, 0);
  const std::vector<PlacedSource> placed = place_sources(sources, sum, team);
  if (options.balance_each) {
    std::vector<std::uint64_t> tokens(placed.size());
    std::ranges::transform(placed, tokens.begin(), tokens_kept);
    check_sources(tokens, options.names);
  }
  CountTable table = options.neighbours ? table_of_neighbours(placed, sum, options.balance_each)
                                        : table_of_sources(placed, sum);
  return {std::move(sum), std::move(table)};
}

}  // namespace divgroup
