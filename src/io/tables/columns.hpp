#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "io/tables/survey.hpp"

// The steps of find_columns().
namespace divgroup {

using Indices = std::vector<std::size_t>;

struct ColumnChoice {
  std::size_t word = kNoColumn;
  Indices values = {};
};

/// What a column of a table of vectors is for. kOpen is where the evidence allows both readings.
enum class ColumnUse { kIndex, kNames, kData, kOpen };

/// A table's columns, with all that is known of them.
struct TableColumns {
  TableColumns(const Row& names, std::span<const Line> rows, std::size_t sampled,
               const TableRequest& wanted, const Layout& form);

  const Row& header;
  const TableRequest& request;
  const Layout& layout;
  std::vector<Column> columns;
  std::vector<ColumnUse> uses;

  [[nodiscard]] std::string_view name(std::size_t at) const {
    return header.empty() ? "?" : header[at];
  }

  /// The columns that pass the test, but for blank ones.
  template <class Test>
  [[nodiscard]] Indices where(const Test& test) const {
    Indices found;
    for (const Column& column : columns) {
      if (!column.blank && test(column)) found.push_back(column.index);
    }
    return found;
  }

  [[nodiscard]] Indices used_as(ColumnUse use) const {
    return where([&](const Column& column) { return uses[column.index] == use; });
  }

  /// The readings of a table of scores that its cells allow.
  [[nodiscard]] std::vector<ColumnChoice> choices_of_scores() const;

  /// The one reading that the evidence allows, if there is one.
  [[nodiscard]] std::optional<ColumnChoice> evident_choice() const;
};

}  // namespace divgroup
