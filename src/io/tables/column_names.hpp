#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

// What the cells of a header say about their columns.
namespace divgroup {

enum class Role { kWord, kCount, kGroup };

using Header = std::span<const std::string_view>;

/// Whether the cell holds a usual name for such a column, in any case, or its plural.
bool names_role(std::string_view cell, Role role);

/// The column, other than `taken`, whose name suits the role best. Empty if none or two do.
std::optional<std::size_t> column_for(Header header, Role role,
                                      std::optional<std::size_t> taken = {});

/// Whether the cells are the names that programs make up: `0,1`, `V1,V2` or `_c0,_c1`.
bool are_positions(Header cells);

}  // namespace divgroup
