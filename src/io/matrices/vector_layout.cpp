#include "io/matrices/vector_layout.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "io/stream/text.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/table_row.hpp"
#include "support/options.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kVectorSampleLines = 100;

bool is_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }

template <class Test>
bool most_of(std::span<const Line> lines, const Test& test) {
  return 2 * static_cast<std::size_t>(std::ranges::count_if(lines, test)) > lines.size();
}

/// A comma between two numbers alone may be a decimal one, so it takes two numbers to show CSV.
char find_number_separator(std::span<const Line> lines) {
  for (const char separator : {',', ';'}) {
    const auto speaks_for = [&](const Line& line) {
      const std::string_view body = VectorRowShape{separator}.body(line.text);
      const std::size_t numbers = count_trailing_numbers(body, separator);
      return numbers >= 2 ||
             (numbers == 1 && contains(body, '.') && std::ranges::count(body, separator) == 1 &&
              count_trailing_numbers(body, ' ') == 0);
    };
    if (most_of(lines, speaks_for)) return separator;
  }
  return ' ';
}

/// Whether the first tab ends the word. In `word 0.1<TAB>0.2<TAB>0.3` it does not.
bool is_tabbed(const Line& line) {
  const std::string_view text = trim(line.text);
  const std::size_t tab = text.find('\t');
  if (tab == std::string_view::npos) return false;
  const std::string_view word = text.substr(0, tab);
  return !contains(text.substr(tab + 1), '\t') || count_trailing_numbers(word, ' ') == 0 ||
         !contains(word, '.');
}

/// Sets `has_names` and `index_column` if the first line names the columns of the rows below it.
void find_names(const Line& first, const Line& row, VectorLayout& layout) {
  const char separator =
      layout.separator == ' ' && contains(first.text, '\t') ? '\t' : layout.separator;
  std::vector<std::string_view> names;
  std::vector<std::string_view> cells;
  split_cells(first.text, separator, names);
  split_cells(row.text, separator, cells);
  if (names.size() + 1 == cells.size()) names.emplace(names.begin());  // R's row names have none
  if (names.size() != cells.size() || names.size() < 2 || !parse_value(cells.back())) return;

  const bool unnamed = inside_quotes(names[0]).empty();
  layout.index_column = unnamed && names.size() > 2 && names_role(names[1], Role::kWord);
  const bool word_named = unnamed || names_role(names[0], Role::kWord);
  const Header numbered = Header(names).subspan(layout.index_column ? 2 : word_named ? 1 : 0);
  // `word 0 1` is a vector as likely as not.
  layout.has_names =
      (are_positions(numbered) && (unnamed || numbered.size() > 2) && contains(row.text, '.')) ||
      (std::ranges::none_of(names, [](auto name) { return parse_value(name).has_value(); }) &&
       (word_named || names.size() > 2));
  layout.index_column &= layout.has_names;
}

std::string_view first_cell(const Line& line, const VectorLayout& layout) {
  const std::string_view body = trim_front(layout.body(line.text));
  return body.substr(
      0, layout.separator == ' ' ? body.find_first_of(" \t") : body.find(layout.separator));
}

/// Whether the first column is numbers like the others. Whole ones are token ids, if they can be.
bool is_bare(std::span<const Line> lines, const VectorLayout& layout, bool has_words) {
  std::set<std::string_view> ids;
  std::size_t decimals = 0;
  for (const Line& line : lines) {
    const std::string_view cell = first_cell(line, layout);
    if (cell.empty() || !is_digit(cell.back()) || !parse_value(cell)) return false;
    is_digits(cell) ? void(ids.insert(cell)) : void(++decimals);
  }
  const bool may_be_ids = ids.size() == lines.size() && contains(lines.front().text, '.');
  return 2 * decimals > lines.size() || (has_words && !may_be_ids);
}

/// The length of the vectors: the header's if some line bears it out, or else the commonest.
std::size_t find_dimensions(const InputFile& file, std::span<const Line> lines,
                            const VectorLayout& layout, const std::optional<Shape>& header) {
  std::map<std::size_t, std::size_t, std::greater<>> lines_with;
  for (const Line& line : lines) {
    const std::string_view body = layout.body(line.text);
    const std::size_t tab = layout.tabbed ? body.find('\t') : std::string_view::npos;
    const bool only_numbers = layout.bare || tab != std::string_view::npos;
    const std::string numbers =
        (only_numbers ? std::string{'_', layout.separator} : "").append(body.substr(tab + 1));
    ++lines_with[count_trailing_numbers(numbers, layout.separator)];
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
            "the header says {} dimensions, but the vectors have {}; mend it{}", header->dimensions,
            commonest,
            commonest > 1 ? ""
                          : fmt::format(", or give {} if the first line is a vector",
                                        option::kVectorsFormat.choosing("VectorsFormat", "glove")));
  }
  check_shape(file, {1, commonest}, 0);
  return commonest;
}

}  // namespace

VectorLayout detect_vector_layout(const InputFile& file, std::span<const Line> lines,
                                  const std::optional<Shape>& header, bool guess, bool has_words) {
  const auto sample = [&] { return lines.first(std::min(lines.size(), kVectorSampleLines)); };
  VectorLayout layout;
  layout.separator = find_number_separator(sample().subspan(lines.size() > 1 ? 1 : 0));
  if (guess && !header && lines.size() > 1) find_names(lines[0], lines[1], layout);
  if (layout.has_names) lines = lines.subspan(1);

  // A sorted vocabulary may start with numbers or quotes, so the whole block has to have them.
  layout.bare = (guess || has_words) && is_bare(lines, layout, has_words);
  layout.tabbed = !layout.bare && most_of(sample(), is_tabbed);
  const auto has_quotes = [&](const Line& line) {
    const std::string_view body = trim_front(layout.body(line.text));
    return body.starts_with('"') && contains(body.substr(1), '"');
  };
  layout.may_quote = guess && (layout.has_names || (layout.separator != ' ' && !layout.tabbed));
  layout.all_quoted =
      guess && !layout.may_quote && lines.size() > 1 && std::ranges::all_of(lines, has_quotes);
  layout.may_quote |= layout.all_quoted;
  layout.dimensions = find_dimensions(file, sample(), layout, header);
  return layout;
}

}  // namespace divgroup
