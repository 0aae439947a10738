#include "io/tables/real_number.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "io/tables/table_row.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

constexpr std::string_view kUnicodeMinus = "\u2212";

bool is_bracketed(std::string_view text) {
  return (text.starts_with('[') && text.ends_with(']')) ||
         (text.starts_with('(') && text.ends_with(')')) ||
         (text.starts_with('{') && text.ends_with('}'));
}

}  // namespace

std::optional<double> parse_real(std::string_view cell, bool decimal_comma) {
  cell = inside_quotes(cell);
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  std::string plain;
  if (decimal_comma || contains(cell, kUnicodeMinus.front())) {
    if (decimal_comma && contains(cell, '.')) return std::nullopt;
    plain = cell;
    for (std::size_t at = 0; (at = plain.find(kUnicodeMinus, at)) != std::string::npos;) {
      plain.replace(at, kUnicodeMinus.size(), "-");
    }
    if (decimal_comma) std::ranges::replace(plain, ',', '.');
    if (decimal_comma && plain.ends_with('.')) return std::nullopt;
    cell = plain;
  }
  double value = 0;
  const char* begin = cell.data();
  const char* end = begin + cell.size();
  const std::from_chars_result result = std::from_chars(begin, end, value);
  if (result.ptr != end || result.ec == std::errc::invalid_argument) return std::nullopt;
  const bool overflow =
      result.ec == std::errc::result_out_of_range && !contains(cell.substr(1), '-');
  return overflow ? std::numeric_limits<double>::infinity() : value;
}

bool parse_plain_reals(std::string_view text, char separator, std::span<double> values) {
  const char* at = text.data();
  const char* end = at + text.size();
  for (double& value : values) {
    const std::from_chars_result result = std::from_chars(at, end, value);
    if (result.ec != std::errc() || !std::isfinite(value)) return false;
    at = result.ptr;
    if (at == end) continue;
    if (*at != separator && (separator != ' ' || !is_blank(*at))) return false;
    ++at;
  }
  return at == end;
}

void split_list(std::string_view cell, std::vector<std::string_view>& items) {
  cell = inside_quotes(cell);
  if (is_bracketed(cell)) cell = cell.substr(1, cell.size() - 2);
  split_cells(cell, contains(cell, ';') ? ';' : contains(cell, ',') ? ',' : ' ', items);
}

bool is_list(std::string_view cell) {
  std::vector<std::string_view> items;
  split_list(cell, items);
  return items.size() > (is_bracketed(inside_quotes(cell)) ? 0 : 1) &&
         std::ranges::all_of(items, [](auto item) { return parse_real(item).has_value(); });
}

}  // namespace divgroup
