#include "io/matrices/vector_row.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "io/stream/messages.hpp"
#include "io/stream/text.hpp"
#include "io/tables/table_row.hpp"

namespace divgroup {
namespace {

/// take_first_field() at any separator.
std::string_view take_first(std::string_view& text, char separator) {
  if (separator == ' ') return take_first_field(text);
  const std::string_view cell = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), cell.size() + 1));
  return trim(cell);
}

std::string_view take_last(std::string_view& text, char separator) {
  if (separator == ' ') return take_last_field(text);
  const std::size_t at = text.rfind(separator);
  const std::string_view cell = text.substr(at + 1);  // npos + 1 is 0
  text = at == std::string_view::npos ? "" : trim(text.substr(0, at));
  return trim(cell);
}

/// The usual row in one pass: finite numbers, with one separator between them, that fill `values`.
bool parse_plain_values(std::string_view text, char separator, std::span<float> values) {
  const char* at = text.data();
  const char* end = at + text.size();
  for (float& value : values) {
    double wide = 0;
    const std::from_chars_result result = std::from_chars(at, end, wide);
    value = static_cast<float>(wide);
    if (result.ec != std::errc() || !std::isfinite(value)) return false;
    at = result.ptr;
    if (at == end) continue;
    if (*at != separator && (separator != ' ' || !is_blank(*at))) return false;
    ++at;
  }
  return at == end;
}

}  // namespace

std::string_view VectorRowShape::body(std::string_view line) const {
  if (index_column) {
    line = trim_front(line);
    take_first(line, separator);
  }
  while (!line.empty() && (is_blank(line.back()) || line.back() == separator))
    line.remove_suffix(1);
  return line;
}

/// Reads a double and rounds it, as gensim does. Reading a float directly can differ in the last
/// bit.
std::optional<float> parse_value(std::string_view field) {
  field = inside_quotes(field);
  if (field.starts_with('+') && !field.starts_with("+-")) field.remove_prefix(1);
  double value = 0;
  const char* begin = field.data();
  const char* end = begin + field.size();
  const std::from_chars_result result = std::from_chars(begin, end, value);
  if (result.ptr != end || result.ec == std::errc::invalid_argument) return std::nullopt;
  const bool overflow =
      result.ec == std::errc::result_out_of_range && !contains(field.substr(1), '-');
  return overflow ? std::numeric_limits<float>::infinity() : static_cast<float>(value);
}

std::size_t count_trailing_numbers(std::string_view line, char separator) {
  std::string_view rest = trim(line);
  take_first(rest, separator);
  std::size_t numbers = 0;
  while (!rest.empty() && parse_value(take_last(rest, separator))) ++numbers;
  return numbers;
}

std::string_view parse_row(const InputFile& file, const Line& line, const VectorRowShape& shape,
                           std::span<float> values) {
  const std::string_view body = shape.body(line.text);
  const std::size_t tab = shape.tabbed ? body.find('\t') : std::string_view::npos;
  const bool word_is_apart = shape.bare || tab != std::string_view::npos;
  std::string_view rest = trim_front(body.substr(tab + 1));  // npos + 1 is 0
  std::string_view numbers = rest;
  const std::string_view first =
      word_is_apart ? trim(body.substr(0, tab + 1)) : take_first(numbers, shape.separator);
  if (parse_plain_values(numbers, shape.separator, values)) return first;

  const bool may_be_blank =
      word_is_apart || body.empty() || is_blank(body.front()) || body.front() == shape.separator;
  for (std::size_t found = 0; found < values.size(); ++found) {
    const std::string_view field = take_last(rest, shape.separator);
    if (rest.empty() && (found + 1 < values.size() || !may_be_blank)) {
      fail_at(file, line.number, "{} has {} numbers{}, where {} are due; mend or delete the line",
              excerpt(trim(line.text)), found + (word_is_apart ? 1 : 0),
              shape.bare ? "" : " after its word", values.size());
    }
    const std::optional<float> value = parse_value(field);
    if (!value || !std::isfinite(*value)) {
      fail_at(file, line.number, "{} is {}; mend or delete the line", excerpt(field),
              value ? "NaN, infinity or too large for float32" : "not a number");
    }
    values[values.size() - 1 - found] = *value;
  }
  // `route 66` and `web 2.0` may be words, but several numbers or cells are not.
  const bool too_long = shape.separator == ' '
                            ? count_trailing_numbers(rest, ' ') > 1 && contains(rest, '.')
                            : is_crowded({rest, {}}, shape.separator, false);
  if (word_is_apart ? !rest.empty() : too_long) {
    fail_at(file, line.number, "{} has more than {}{} numbers; mend or delete the line",
            excerpt(trim(line.text)), shape.bare ? "" : "a word and ", values.size());
  }
  return word_is_apart ? first : rest;
}

}  // namespace divgroup
