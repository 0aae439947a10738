#include "divgroup/count_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "data/check_limits.hpp"
#include "data/total_count.hpp"
#include "divgroup/error.hpp"
#include "divgroup/words.hpp"
#include "support/large_vector.hpp"

namespace divgroup {

CountTable::CountTable(std::vector<Entry> entries, std::vector<std::size_t> ends,
                       std::vector<double> weights, Kind kind)
    : entries_(std::move(entries)),
      ends_(std::move(ends)),
      weights_(std::move(weights)),
      totals_(weights_.size()),
      kind_(kind) {
  check_word_count(size());
  if (!std::ranges::is_sorted(ends_) || (ends_.empty() ? 0 : ends_.back()) != entries_.size()) {
    throw InputError("CountTable: the ends of the rows must rise to the number of entries");
  }
  if (!std::ranges::all_of(weights_, [](double w) { return w >= 0x1p-20 && w <= 0x1p20; })) {
    throw InputError("CountTable: a column's weight must be from 2^-20 to 2^20");
  }
  std::size_t begin = 0;
  std::size_t kept = 0;
  for (std::size_t& end : ends_) {
    const std::span<Entry> given(entries_.data() + begin, end - begin);
    if (!std::ranges::is_sorted(given, {}, &Entry::column))
      std::ranges::sort(given, {}, &Entry::column);
    const std::size_t first = kept;
    for (const Entry entry : given) {
      if (entry.column >= columns()) {
        throw InputError(fmt::format("CountTable: no column {} among {}", entry.column, columns()));
      }
      add_within_limit(totals_[entry.column], entry.count);
      if (kept > first && entries_[kept - 1].column == entry.column) {
        entries_[kept - 1].count += entry.count;
      } else if (entry.count > 0) {
        entries_[kept++] = entry;
      }
    }
    begin = std::exchange(end, kept);
  }
  entries_.resize(kept);
}

CountTable CountTable::dense(std::span<const std::uint64_t> counts, std::size_t columns) {
  if (columns == 0 || counts.size() % columns != 0) {
    throw InputError(
        fmt::format("CountTable: {} counts do not make rows of {}", counts.size(), columns));
  }
  check_word_count(counts.size() / columns);
  // One pass without a branch on the counts, which leaves the constructor nothing to do.
  CountTable table({}, {}, std::vector<double>(columns, 1));
  table.entries_ =
      large_container<std::vector<Entry>>(counts.size() - std::ranges::count(counts, 0) + 1);
  table.ends_ = large_container<std::vector<std::size_t>>(counts.size() / columns);
  std::size_t kept = 0;
  std::uint64_t largest = 0;  // a total cannot wrap before it, or a count, has passed the limit
  for (std::size_t word = 0; word < table.size(); ++word) {
    for (std::uint32_t column = 0; column < columns; ++column) {
      const std::uint64_t count = counts[word * columns + column];
      table.entries_[kept] = {column, count};
      kept += count > 0 ? 1 : 0;
      table.totals_[column] += count;
      largest = std::max({largest, count, table.totals_[column]});
    }
    table.ends_[word] = kept;
  }
  total_count({&largest, 1});
  table.entries_.pop_back();
  return table;
}

std::vector<std::uint64_t> CountTable::row_sums() const {
  auto sums = large_container<std::vector<std::uint64_t>>(size());
  for (std::size_t word = 0; word < size(); ++word) {
    std::uint64_t sum = 0;
    for (const Entry& entry : row(word)) add_within_limit(sum, entry.count);
    sums[word] = sum;
  }
  return sums;
}

CountTable CountTable::select(std::span<const std::uint32_t> rows) const {
  std::vector<Entry> entries;
  std::vector<std::size_t> ends;
  for (const std::uint32_t word : rows) {
    if (word < size()) {
      entries.insert(entries.end(), row(word).begin(), row(word).end());
    } else if (word != kNoWord) {
      throw InputError(fmt::format("CountTable: no row {} among {}", word, size()));
    }
    ends.push_back(entries.size());
  }
  return {std::move(entries), std::move(ends), weights_, kind_};
}

}  // namespace divgroup
