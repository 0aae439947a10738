#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

// The numbers of vectors, as text.
namespace divgroup {

/// A number that may have quotes, a plus or a Unicode minus. One that is too large is infinite.
std::optional<double> parse_real(std::string_view cell, bool decimal_comma = false);

/// The usual row in one pass: finite numbers, with one separator between them, that fill `values`.
bool parse_plain_reals(std::string_view text, char separator, std::span<double> values);

/// The items of a cell such as `[1, 2]`, `[ 1. 2. ]` or `1 2`.
void split_list(std::string_view cell, std::vector<std::string_view>& items);

/// Whether the cell is numbers in brackets, or several without.
bool is_list(std::string_view cell);

}  // namespace divgroup
