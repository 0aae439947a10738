#pragma once

#include <cstddef>
#include <span>
#include <string_view>

// What the cells of a header say about their columns.
namespace divgroup {

enum class Role { kWord, kCount, kGroup, kVector, kId, kScore };

/// How well a name suits a role. `count` is plain, and `total` or `doc_count` only possible.
enum class Naming { kUnrelated, kPossible, kPlain };

/// Case does not matter, nor does a plural.
Naming naming(std::string_view cell, Role role);

inline bool names_role(std::string_view cell, Role role) {
  return naming(cell, role) != Naming::kUnrelated;
}

/// Whether it is the name that pandas or R gives a table's index: none, or `Unnamed: 0`.
bool names_an_index(std::string_view cell);

/// How many cells at the end are the names that programs make up: `0,1`, `V1,V2` or `_c0,_c1`.
std::size_t count_made_up_names(std::span<const std::string_view> cells);

/// Whether the text is empty, or stands for a missing number as `n/a` and `#VALUE!` do.
bool marks_missing_value(std::string_view text);

}  // namespace divgroup
