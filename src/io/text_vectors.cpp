#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <vector>

#include "io/line_reader.hpp"
#include "io/messages.hpp"
#include "io/text.hpp"
#include "io/vector_formats.hpp"
#include "support/progress.hpp"
#include "support/thread_team.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kLinesToFindWidth = 100;
constexpr std::size_t kValuesPerParseTask = 1 << 13;
constexpr std::size_t kValuesPerBatch = 1 << 20;

/// Reads a double and rounds it, as gensim does. Reading a float directly can differ in the last
/// bit.
std::optional<float> parse_value(std::string_view field) {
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

/// The usual row in one pass: finite numbers, each followed by one blank, that fill `values`.
bool parse_plain_values(std::string_view text, std::span<float> values) {
  const char* at = text.data();
  const char* end = at + text.size();
  for (float& value : values) {
    double wide = 0;
    const std::from_chars_result result = std::from_chars(at, end, wide);
    value = static_cast<float>(wide);
    if (result.ec != std::errc() || !std::isfinite(value)) return false;
    at = result.ptr;
    if (at == end) continue;
    if (!is_blank(*at)) return false;
    ++at;
  }
  return at == end;
}

/// Fills `values` from the last fields of the line, and returns the rest, which is the word.
std::string_view parse_row(const InputFile& file, const Line& line, std::span<float> values) {
  std::string_view rest = trim(line.text);
  std::string_view numbers = rest;
  const std::string_view first = take_first_field(numbers);
  if (parse_plain_values(numbers, values)) return first;

  for (std::size_t found = 0; found < values.size(); ++found) {
    const std::string_view field = take_last_field(rest);
    if (rest.empty()) {
      fail_at(file, line.number,
              "{} has {} numbers after its word, where {} are due; mend or delete the line",
              excerpt(trim(line.text)), found, values.size());
    }
    const std::optional<float> value = parse_value(field);
    if (!value || !std::isfinite(*value)) {
      fail_at(file, line.number, "{} is {}; mend or delete the line", excerpt(field),
              value ? "NaN, infinity or too large for float32" : "not a number");
    }
    values[values.size() - 1 - found] = *value;
  }
  return rest;
}

/// The length of the vectors: the header's if some line bears it out, or else the commonest.
std::size_t find_dimensions(const InputFile& file, std::span<const Line> lines,
                            const std::optional<Shape>& header) {
  std::map<std::size_t, std::size_t, std::greater<>> lines_with;
  for (const Line& line : lines.first(std::min(lines.size(), kLinesToFindWidth))) {
    ++lines_with[count_trailing_numbers(line.text)];
  }
  if (header && lines_with.contains(header->dimensions)) return header->dimensions;
  const std::size_t commonest = std::ranges::max_element(lines_with, {}, [](const auto& entry) {
                                  return entry.second;
                                })->first;
  if (commonest == 0) {
    fail_at(file, lines.front().number,
            "{} is not a word and its numbers; put spaces between them, and points before decimals",
            excerpt(trim(lines.front().text)));
  }
  if (header) {
    fail_at(file, lines.front().number,
            "the header says {} dimensions, but the vectors have {}; mend it, or give "
            "`--vectors-format glove` if the first line is a vector",
            header->dimensions, commonest);
  }
  check_shape(file, {1, commonest}, 0);
  return commonest;
}

/// Such a word may be a shorter one with a value too many.
bool ends_in_number(std::string_view word) { return count_trailing_numbers(word) > 0; }

}  // namespace

std::size_t count_trailing_numbers(std::string_view line) {
  std::string_view rest = trim(line);
  take_first_field(rest);
  std::size_t numbers = 0;
  while (!rest.empty() && parse_value(take_last_field(rest))) ++numbers;
  return numbers;
}

WordVectors read_text_vectors(InputFile& file, const std::optional<Shape>& header,
                              const Execution& execution) {
  if (header) check_shape(file, *header, 2);  // a digit and a space
  LineReader reader(file, kReadingVectors, execution);
  std::span<const Line> lines = reader.next_block();
  if (header && !lines.empty()) lines = lines.subspan(1);
  if (lines.empty()) lines = reader.next_block();
  if (lines.empty()) {
    fail_at(file, kWholeFile, "it holds no vectors; each line needs a word and its numbers");
  }
  const std::size_t dimensions = find_dimensions(file, lines, header);

  VectorCollector collector(file, header.value_or(Shape{0, dimensions}), NumberType::kFloat32,
                            execution);
  ThreadTeam team(execution.threads);
  std::vector<std::string_view> words;
  bool warned = false;
  while (!lines.empty()) {
    const std::size_t rows = std::min(lines.size(), kValuesPerBatch / dimensions);
    if (header && collector.rows() + rows > header->rows) {
      fail_at(file, lines[header->rows - collector.rows()].number,
              "the header says {} vectors, but more follow; mend the header", header->rows);
    }
    words.resize(rows);
    auto* values = reinterpret_cast<float*>(collector.room(rows));
    team.run_ranges(
        rows, kValuesPerParseTask / dimensions + 1, [&](auto begin, auto end, unsigned) {
          for (std::size_t row = begin; row < end; ++row) {
            words[row] = parse_row(file, lines[row], {&values[row * dimensions], dimensions});
            check_word(file, lines[row].number, words[row]);
          }
        });
    const auto odd = warned ? words.end() : std::ranges::find_if(words, ends_in_number);
    if (odd != words.end()) {
      warn(execution, message_at(file, lines[static_cast<std::size_t>(odd - words.begin())].number,
                                 "took {} as the word, since a vector has {} numbers",
                                 excerpt(*odd), dimensions));
      warned = true;
    }
    collector.add(words);
    lines = rows < lines.size() ? lines.subspan(rows) : reader.next_block();
  }
  if (header && collector.rows() < header->rows) {
    fail_at(file, kWholeFile,
            "the header says {} vectors, but there are {}; get a whole copy, or mend the header",
            header->rows, collector.rows());
  }
  return collector.finish();
}

}  // namespace divgroup
