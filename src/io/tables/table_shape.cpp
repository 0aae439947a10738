#include "io/tables/table_shape.hpp"

#include <algorithm>
#include <map>

#include "divgroup/names.hpp"
#include "io/stream/text.hpp"
#include "io/tables/whole_number.hpp"

namespace divgroup {
namespace {

using enum TableFormat;

/// Of two forms that fit equally many lines, the earlier is the likelier.
constexpr struct {
  TableFormat format;
  char separator;
} kForms[] = {{kTab, '\t'},       {kColon, ':'},       {kSemicolon, ';'},  {kComma, ','},
              {kSpace, ' '},      {kCountFirst, '\t'}, {kCountFirst, ' '}, {kCountFirst, ';'},
              {kCountFirst, ','}, {kCountFirst, ':'}};

bool is_number_cell(std::string_view cell) { return is_number(inside_quotes(cell)); }

Fit best_pair(std::span<const Line> sample, TableFormat requested, bool labels) {
  std::optional<Fit> best;
  std::size_t best_score = 0;
  for (const auto [format, separator] : kForms) {
    const bool value_first = format == kCountFirst;
    if (requested == kAuto ? labels && value_first : format != requested) continue;
    const RowShape shape = {separator, 2, value_first ? 1U : 0U, value_first ? 0U : 1U};
    Fit fit = {.shape = shape, .labels = labels, .rival = {}};
    for (const Line& line : sample) fit.lines += fits(line, shape, labels) ? 1 : 0;
    // Under a named form a word may hold separators.
    const auto splits = [&](const Line& line) {
      const std::optional<Cells> cells = split_pair(line.text, separator, value_first);
      return cells && (labels || is_number_cell(cells->value));
    };
    const std::size_t score =
        requested == kAuto ? fit.lines : std::ranges::count_if(sample, splits);
    if (!best || score > best_score) {
      best = fit;
      best_score = score;
    } else if (requested == kAuto && score == best_score && score > 0 && separator == ' ' &&
               best->shape.separator != '\t' &&
               (format == kSpace || best->shape.separator == ' ')) {
      best->rival = shape;
    }
  }
  return best.value_or(Fit());
}

}  // namespace

std::optional<Cells> RowShape::split(std::string_view line,
                                     std::vector<std::string_view>& scratch) const {
  if (width == 2) return split_pair(line, separator, value == 0);
  split_cells(line, separator, scratch);
  // A blank word may be the last cell, or go with the white space before the first.
  if (scratch.size() + 1 == width && word == scratch.size() && separator != ' ')
    scratch.emplace_back();
  if (scratch.size() + 1 == width && word == 0 && separator == ' ' && is_blank(line.front()) &&
      is_number_cell(scratch[value - 1])) {
    scratch.emplace(scratch.begin());
  }
  if (scratch.size() > width || scratch.size() <= std::max(word, value)) return std::nullopt;
  return Cells{scratch[word], scratch[value]};
}

std::string RowShape::as_option(const TableRequest& request) const {
  const auto* form = std::ranges::find_if(kForms, [&](const auto& candidate) {
    return candidate.separator == separator && (candidate.format == kCountFirst) == (value == 0);
  });
  return request.format_option().choosing("TableFormat", choice_name(form->format));
}

bool fits(const Line& line, const RowShape& shape, bool labels) {
  const std::optional<Cells> cells = split_pair(line.text, shape.separator, shape.value == 0);
  if (!cells || cells->word.empty() || !(labels || is_number_cell(cells->value))) return false;
  // `the : 12` and `the, 12` have a space before their value as well.
  const bool punctuated = shape.separator == ' ' && shape.value == 1 && cells->word.size() > 1 &&
                          contains(":,;", cells->word.back());
  return !punctuated && !is_crowded(*cells, shape.separator, shape.value == 0) &&
         (shape.separator == ' ' || !contains(cells->word, '\t'));
}

Fit fit_pair(std::span<const Line> sample, const TableRequest& request) {
  const Fit numbers = best_pair(sample, request.format, false);
  if (!request.is_grouping()) return numbers;
  const Fit labels = best_pair(sample, request.format, true);
  return are_labels(labels.lines, numbers.lines, fits(sample.back(), numbers.shape, false))
             ? labels
             : numbers;
}

Fit fit_wide(std::span<const Line> sample, const TableRequest& request) {
  Fit best;
  std::vector<std::string_view> cells;
  for (const auto [format, separator] : kForms) {
    if (request.format == kAuto ? format == kCountFirst : format != request.format) continue;
    // Any text has spaces, so there only a number shows a table.
    const bool needs_number = !request.is_grouping() || separator == ' ' || separator == ':';
    std::map<std::size_t, std::size_t> lines_of_width;
    for (const Line& line : sample) {
      if (separator != '\t' && contains(trim(line.text), '\t')) continue;
      split_cells(line.text, separator, cells);
      if (cells.size() < 3 || (needs_number && std::ranges::none_of(cells, is_number_cell)))
        continue;
      const std::size_t lines = ++lines_of_width[cells.size()];
      if (lines > best.lines)
        best = {.shape = {separator, cells.size()}, .lines = lines, .rival = {}};
    }
  }
  return best;
}

}  // namespace divgroup
