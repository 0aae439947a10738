#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "io/tables/layout.hpp"

// The evidence that a layout is settled on: what cells and columns hold.
namespace divgroup {

enum class CellKind { kMissing, kText, kWhole, kOtherNumber, kList };

CellKind kind_of(std::string_view cell, Role role);

inline bool holds_numbers(std::string_view cell, Role role) {
  return kind_of(cell, role) >= CellKind::kWhole;
}

struct Column {
  std::size_t index = 0;
  std::size_t texts = 0;
  std::size_t wholes = 0;
  std::size_t other_numbers = 0;
  std::size_t lists = 0;
  std::unordered_set<std::string_view> distinct = {};  ///< Only of the first few columns.
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t most = 0;
  bool only_bits = true;  ///< As the paths of Brown clusters are.
  bool counts_up = true;  ///< From 0 or 1, as an index or a rank does.
  bool blank = true;

  void add(std::string_view cell, Role role);

  [[nodiscard]] std::size_t numbers() const { return wholes + other_numbers + lists; }
  [[nodiscard]] bool is_text() const { return texts > numbers() || (numbers() == 0 && !blank); }
  [[nodiscard]] bool is_whole() const { return wholes > other_numbers && !is_text(); }
};

/// The columns of those rows that fit the layout.
std::vector<Column> survey(std::span<const Line> rows, const Layout& layout, Role role);

}  // namespace divgroup
