#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "divgroup/names.hpp"
#include "io/stream/messages.hpp"
#include "io/tables/survey.hpp"
#include "io/tables/table_row.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

using enum TableFormat;

struct Form {
  TableFormat format;
  char separator;
};

/// Of two forms that explain the lines equally well, the earlier is the likelier.
constexpr Form kForms[] = {{kTab, '\t'},       {kColon, ':'},      {kSemicolon, ';'},
                           {kComma, ','},      {kSpace, ' '},      {kCountFirst, '\t'},
                           {kCountFirst, ' '}, {kCountFirst, ';'}, {kCountFirst, ','},
                           {kCountFirst, ':'}};

/// How a form reads some lines that it gives the same width.
struct Fit {
  Form form = kForms[0];
  std::size_t width = 2;
  std::size_t lines = 0;
  std::size_t texts = 0;  ///< The cells that it leaves unexplained as numbers.

  [[nodiscard]] auto score() const { return std::pair(lines, -static_cast<std::int64_t>(texts)); }

  [[nodiscard]] Layout layout(const TableRequest& request) const {
    return {.separator = form.separator,
            .width = width,
            .pair = width == 2 && !request.is_vectors(),
            .value_first = form.format == kCountFirst,
            .spills = request.is_vectors() && form.separator != '\t' && width > 1};
  }
};

Fit fit_pair(std::string_view line, Form form, const TableRequest& request) {
  const auto [format, separator] = form;
  const std::optional<Cells> cells = split_pair(line, separator, format == kCountFirst);
  if (!cells || cells->word.empty() || is_crowded(*cells, separator, format == kCountFirst)) {
    return {};
  }
  // `the: 12` and `the, 12` have a space before their value as well.
  const bool punctuated =
      format == kSpace && cells->word.size() > 1 && contains(":,;", cells->word.back());
  const bool number = holds_numbers(cells->value, request.role);
  const bool label = request.is_grouping() && format != kCountFirst &&
                     (separator != ' ' || cells->value.find_first_of(",;") == std::string::npos);
  if (punctuated || !(number || label)) return {};
  return {form, 2, 1, (number ? 0U : 2U) + (holds_numbers(cells->word, request.role) ? 0U : 1U)};
}

Fit fit_line(std::string_view line, Form form, const TableRequest& request, Row& cells) {
  const bool vectors = request.is_vectors();
  if (!is_blank(form.separator) && contains(trim(line), '\t')) return {};
  if (const Fit pair = vectors ? Fit() : fit_pair(line, form, request); pair.lines > 0) return pair;
  split_cells(line, form.separator, cells);
  const std::size_t least = !vectors ? 3 : form.separator == ' ' ? 1 : 2;
  if (form.format == kCountFirst || cells.size() < least) return {};

  Fit fit = {form, cells.size(), 1};
  std::size_t last_text = 0;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    const CellKind kind = kind_of(cells[at], request.role);
    // Without brackets, a list can only follow a word.
    const bool loose_list = kind == CellKind::kList && (at + 1 < cells.size() || at == 0) &&
                            !inside_quotes(cells[at]).starts_with('[');
    fit.texts += kind <= CellKind::kText || loose_list ? 1 : 0;
    if (kind == CellKind::kText) last_text = at;
  }
  // Any text has spaces and colons, so there only a number shows a table.
  if (fit.texts == cells.size() && (!request.is_grouping() || contains(" :", form.separator))) {
    return {};
  }
  if (!vectors) return fit;
  // `word 0.1,0.2` has its first value in its first cell, and `new york 0.1` its word in two.
  std::string_view word = cells.front();
  if (const std::string_view end = take_last_field(word);
      !word.empty() && contains(end, '.') && holds_numbers(end, request.role)) {
    return {};
  }
  if (form.separator == ' ' && last_text + 1 < cells.size() && !is_quoted(cells.front()) &&
      (request.is_literal() || !holds_numbers(cells.front(), request.role))) {
    fit.width -= last_text;
  }
  return fit;
}

/// The commonest width. The least wins a tie, as a word may hold separators.
Fit fit_form(std::span<const Line> sample, Form form, const TableRequest& request) {
  std::map<std::size_t, Fit> fits;
  Row cells;
  for (const Line& line : sample) {
    const Fit fit = fit_line(line.text, form, request, cells);
    Fit& sum = fits[fit.width];
    sum = {form, fit.width, sum.lines + fit.lines, sum.texts + fit.texts};
  }
  return std::ranges::max_element(fits, {}, [](const auto& entry) { return entry.second.lines; })
      ->second;
}

/// Whether a later form, at spaces, is as good as the best and gives other words.
bool are_rivals(const Fit& best, const Fit& fit, std::span<const Line> sample,
                const TableRequest& request) {
  if (fit.score() != best.score() || fit.lines == 0 || fit.form.separator != ' ' ||
      best.form.separator == '\t') {
    return false;
  }
  if (!request.is_vectors()) {
    return best.width == 2 && fit.width == 2 &&
           (fit.form.format == kSpace || best.form.separator == ' ');
  }
  // `Route 1,5` and `Route 2,7` are names with a number, which `a 1,5` and `b 2,7` may not be.
  std::set<std::string_view> seen;
  return fit.width > 1 && best.texts > 0 && std::ranges::all_of(sample, [&](const Line& line) {
           std::string_view text = trim(line.text);
           const std::string_view field = take_first_field(text);
           return !contains(field, best.form.separator) && seen.insert(field).second;
         });
}

}  // namespace

std::string Layout::as_option(const TableRequest& request) const {
  if (request.is_vectors()) {
    return option::kVectorsFormat.choosing("VectorsFormat",
                                           request.stated_dimensions > 0 ? "word2vec" : "glove");
  }
  const auto* form = std::ranges::find_if(kForms, [&](const Form& candidate) {
    return candidate.separator == separator && (candidate.format == kCountFirst) == value_first;
  });
  return (request.is_grouping() ? option::kGroupingFormat : option::kCountsFormat)
      .choosing("TableFormat", choice_name(form->format));
}

Layout find_separator(const InputFile& file, std::span<const Line> sample,
                      const TableRequest& request) {
  const bool named = request.format != kAuto;
  std::optional<Fit> best;
  Fit rival;
  for (const Form form : kForms) {
    if (named && form.format != request.format) continue;
    if (request.is_vectors() && (form.format == kColon || form.format == kCountFirst)) continue;
    // A tab is hardly ever part of a cell, so one that explains most lines is the separator.
    if (best && best->form.separator == '\t' && 2 * best->lines > sample.size() &&
        form.separator != '\t') {
      continue;
    }
    const Fit fit = fit_form(sample, form, request);
    if (!best || fit.score() > best->score()) {
      best = fit;
      rival = {};
    } else if (!named && are_rivals(*best, fit, sample, request)) {
      rival = fit;
    }
  }
  if (best->lines == 0 && !named) {
    fail_at(file, sample.front().number, "{} is not a word and {}",
            excerpt(trim(sample.front().text)),
            request.role == Role::kVector
                ? "its numbers; put spaces between them"
                : fmt::format("a {}; put a tab between the two", request.value()));
  }
  if (rival.lines == 0) return best->layout(request);
  // Scores that were misread would not join to the rows.
  if (request.is_literal() || (request.is_scores() && request.columns.empty()))
    return rival.layout(request);
  // Columns, or a header's names, say which of two numbers is the word.
  const bool told =
      !request.columns.empty() || (best->form.separator == ' ' && best->lines < sample.size() &&
                                   (names_role(sample.front().text, request.role) ||
                                    names_role(sample.front().text, Role::kWord)));
  if (!(told && (request.is_vectors() || best->form.separator == ' '))) {
    fail_at(file, sample.back().number, "{} can be read in two ways; give {} or {}",
            excerpt(trim(sample.back().text)),
            request.is_vectors() ? request.columns_option().set_to("1")
                                 : best->layout(request).as_option(request),
            rival.layout(request).as_option(request));
  }
  return best->layout(request);
}

}  // namespace divgroup
