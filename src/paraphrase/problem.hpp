#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "divgroup/execution.hpp"

// What the three selectors share.
namespace divgroup::selection {

using Sequence = std::vector<std::uint32_t>;

/// One call's sequences. Tokens are numbered from 0 in order of appearance.
struct Problem {
  Sequence source;
  std::vector<Sequence> candidates;  ///< All different, and none empty.
  std::vector<std::uint32_t> rows;   ///< For each token, the row of its vector, or kNoWord.
};

/// A matrix, row after row. It spares most files the time that Eigen takes to compile.
class Table {
 public:
  Table(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), values_(rows * columns) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::span<const double> values() const { return values_; }
  std::span<double> operator[](std::size_t row) {
    return {values_.data() + row * columns_, columns_};
  }
  std::span<const double> operator[](std::size_t row) const {
    return {values_.data() + row * columns_, columns_};
  }

 private:
  std::size_t rows_;
  std::size_t columns_;
  std::vector<double> values_;
};

/// Values this close are a tie, which the lowest index wins.
inline constexpr double kTie = 1e-12;

inline std::uint32_t first_largest(std::span<const double> values, double tie = kTie) {
  const double least = std::ranges::max(values) - tie;
  const auto found = std::ranges::find_if(values, [least](double value) { return value >= least; });
  return static_cast<std::uint32_t>(found - values.begin());
}

}  // namespace divgroup::selection
