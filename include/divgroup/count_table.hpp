#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "divgroup/export.hpp"
#include "divgroup/values.hpp"

namespace divgroup {

/// A sparse table of counts with a row for each word. A column is a source, a neighbour, or both.
class DIVGROUP_API CountTable {
 public:
  struct Entry {
    std::uint32_t column = 0;
    std::uint64_t count = 0;

    bool operator==(const Entry&) const = default;
  };

  /// What the columns stand for, which says which method may use them.
  enum class Kind { kSources, kNeighbours };

  CountTable() = default;

  /// Adopts rows laid end to end: row i stops at `ends[i]`. Entries may come in any order, repeat a
  /// column or be 0. Each column has a weight, from 2^-20 to 2^20, by which its tokens count.
  /// Throws InputError if these do not fit together, or a column's sum passes limits::kTotalCount.
  CountTable(std::vector<Entry> entries, std::vector<std::size_t> ends, std::vector<double> weights,
             Kind kind = Kind::kSources);

  /// From rows of `columns` counts that lie one after another, with every weight 1.
  static CountTable dense(std::span<const std::uint64_t> counts, std::size_t columns);

  [[nodiscard]] std::size_t size() const { return ends_.size(); }
  [[nodiscard]] std::size_t columns() const { return weights_.size(); }
  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] std::span<const double> weights() const& { return weights_; }
  [[nodiscard]] Values<double> weights() const&& { return Values<double>::copy_of(weights()); }

  /// The tokens of each column.
  [[nodiscard]] std::span<const std::uint64_t> totals() const& { return totals_; }
  [[nodiscard]] Values<std::uint64_t> totals() const&& {
    return Values<std::uint64_t>::copy_of(totals());
  }

  /// The entries that are not 0, by rising column.
  [[nodiscard]] std::span<const Entry> row(std::size_t word) const& {
    const std::size_t begin = word == 0 ? 0 : ends_[word - 1];
    return {entries_.data() + begin, ends_[word] - begin};
  }
  [[nodiscard]] Values<Entry> row(std::size_t word) const&& {
    return Values<Entry>::copy_of(row(word));
  }

  /// The sum of each row: in a table of sources, the words' counts.
  [[nodiscard]] std::vector<std::uint64_t> row_sums() const;

  /// The given rows in the given order. kNoWord gives an empty one.
  [[nodiscard]] CountTable select(std::span<const std::uint32_t> rows) const;

  bool operator==(const CountTable&) const = default;

 private:
  std::vector<Entry> entries_;
  std::vector<std::size_t> ends_;
  std::vector<double> weights_;
  std::vector<std::uint64_t> totals_;
  Kind kind_ = Kind::kSources;
};

}  // namespace divgroup
