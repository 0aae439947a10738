#include "io/tables/table_layout.hpp"

#include <algorithm>
#include <string>

#include "io/stream/messages.hpp"
#include "io/stream/text.hpp"
#include "io/tables/table_columns.hpp"
#include "io/tables/table_shape.hpp"
#include "io/tables/whole_number.hpp"

namespace divgroup {
namespace {

using Row = std::vector<std::string_view>;

constexpr std::size_t kMostHeadingLines = 10;

bool holds_number(std::string_view cell) { return is_number(inside_quotes(cell)); }

/// The line's cells from left to right, or none if it has not as many as the shape.
Row row_of(const Line& line, const RowShape& shape) {
  Row cells;
  if (shape.width == 2) {
    const std::optional<Cells> pair = shape.split(line.text, cells);
    if (!pair) return {};
    return shape.word == 0 ? Row{pair->word, pair->value} : Row{pair->value, pair->word};
  }
  split_cells(line.text, shape.separator, cells);
  return cells;
}

/// A header of two columns is known by its names. Any other text where a number belongs is a
/// mistake in the data.
bool names_a_pair(std::string_view word, std::string_view value, bool labels) {
  if (std::ranges::any_of(value, is_digit) || value.empty() || value.starts_with('#')) return false;
  const bool unnamed = inside_quotes(word).empty();
  const bool word_named = unnamed || names_role(word, Role::kWord) || inside_quotes(word) == "id";
  const bool value_named = names_role(value, Role::kCount) || names_role(value, Role::kGroup) ||
                           inside_quotes(value).ends_with("id") ||
                           inside_quotes(value).ends_with("ID");
  if (labels) return word_named && value_named;
  // What stands for a missing number is short, like NaN or null, or starts with #, like #VALUE!.
  return value_named || unnamed || (word_named && value.size() > 4);
}

bool is_header(const Row& cells, const Fit& fit, const Row& last_row, const TableRequest& request) {
  if (cells.size() < 2) return false;
  // A file of ours may start with any word.
  const bool may_be_ours = fit.shape.separator == '\t' && fit.shape.width == 2;
  if (may_be_ours && !cells[0].empty() && holds_number(cells[1])) return false;
  const bool unnamed_first = inside_quotes(cells[0]).empty();
  if (are_positions(Header(cells).subspan(unnamed_first ? 1 : 0))) {
    // `0,1` is a row where the words are ids.
    return unnamed_first || !holds_number(cells[0]) || !std::ranges::all_of(last_row, holds_number);
  }
  if (std::ranges::any_of(cells, holds_number)) return false;
  const bool above_numbers = std::ranges::any_of(last_row, holds_number);
  if (!request.columns.empty()) {
    const auto is_there = [&](std::string_view name) {
      return std::ranges::count(cells, name, inside_quotes) > 0;
    };
    if (above_numbers || std::ranges::any_of(named_columns(request), is_there)) return true;
  }
  if (fit.shape.width > 2) {
    return cells.size() + 1 >= fit.shape.width &&
           (above_numbers || (column_for(cells, Role::kWord) && column_for(cells, request.role)));
  }
  return names_a_pair(cells[fit.shape.word], cells[fit.shape.value], fit.labels) ||
         names_a_pair(cells[fit.shape.value], cells[fit.shape.word], true);
}

/// Whether a line with no header below it is still plainly prose, and no row gone wrong.
bool is_title(const Line& line, char separator) {
  Row cells;
  split_cells(line.text, separator == ' ' ? '\n' : separator, cells);
  std::string_view text = trim(line.text);
  if (cells.empty() || text.starts_with("sep=")) return true;
  if (separator != ' ' && text.starts_with("# ")) return true;
  if (cells.size() > 1) return false;
  const bool comment = separator != ' ' && text.starts_with('#');
  std::size_t fields = 0;
  for (; !text.empty(); ++fields) {
    if (is_digit(take_first_field(text).front()) && !comment) return false;
  }
  return fields >= (separator == ' ' ? 3 : 2);
}

struct Heading {
  std::size_t lines = 0;
  Row header;
};

Heading find_heading(std::span<const Line> sample, const Fit& fit, const TableRequest& request) {
  Heading heading;
  const Row last_row = row_of(sample.back(), fit.shape);
  for (std::size_t at = 0; at < std::min(sample.size(), kMostHeadingLines); ++at) {
    const Row cells = row_of(sample[at], fit.shape);
    if (is_header(cells, fit, last_row, request)) {
      heading = {at + 1, cells};  // a title may look like one, but then the real one follows
    } else if (fit.shape.width == 2 ? fits(sample[at], fit.shape, fit.labels)
                                    : cells.size() == fit.shape.width) {
      break;
    } else if (heading.header.empty() && at == heading.lines &&
               is_title(sample[at], fit.shape.separator)) {
      ++heading.lines;
    }
  }
  // R leaves its row names' column out of the header.
  if (heading.header.size() + 1 == fit.shape.width) heading.header.emplace(heading.header.begin());
  return heading;
}

/// Spark saves each pair as its language prints one. With labels, that would pass for CSV.
void refuse_tuples(const InputFile& file, std::span<const Line> sample) {
  const auto is_tuple = [](const Line& line) {
    const std::string_view text = trim(line.text);
    return text.starts_with('(') && text.ends_with(')') && contains(text, ',') &&
           !contains(text, '\t');
  };
  if (!std::ranges::all_of(sample, is_tuple)) return;
  const std::string_view first = trim(sample.front().text);
  fail_at(
      file, sample.front().number, "{} is a printed tuple; make rows of them with `{}`",
      excerpt(first),
      contains("'\"", first[1]) && first.find(", ") != std::string_view::npos
          ? R"(python3 -c 'import ast, fileinput; [print(*ast.literal_eval(line), sep="\t") for line in fileinput.input()]')"
          : R"(sed -E 's/^\((.*),([^,]*)\)\r?$/\1\t\2/')");
}

/// Whether each row, empty ones apart, has the shape and a value of the kind that is needed.
bool all_read(std::span<const Line> rows, const RowShape& shape, bool labels) {
  Row scratch;
  return std::ranges::all_of(rows, [&](const Line& row) {
    const std::optional<Cells> cells = shape.split(row.text, scratch);
    if (!cells) return is_empty_row(row.text, shape.separator);
    const WholeNumber::Kind kind = parse_whole_number(inside_quotes(cells->value)).kind;
    return labels || kind == WholeNumber::Kind::kWhole || kind == WholeNumber::Kind::kAmbiguous;
  });
}

/// Shows the first row, and only those options that read all the first rows.
[[noreturn]] void ask_for_columns(const InputFile& file, const Line& first,
                                  std::span<const Line> rows, const RowShape& shape,
                                  const TableRequest& request) {
  std::string remedy = fmt::format("keep only the word and the {}", request.value());
  Row scratch;
  const std::optional<RowShape> likely = likely_columns(shape, rows, request.role);
  if (likely && !rows.empty() && all_read(rows, *likely, request.is_grouping())) {
    const Cells cells = likely->split(rows.front().text, scratch).value_or(Cells());
    remedy = fmt::format(
        "choose the word's and the {}'s, by name or number: {} takes {} and {}", request.value(),
        request.columns_option().set_to(fmt::format("{},{}", likely->word + 1, likely->value + 1)),
        excerpt(inside_quotes(cells.word)), excerpt(inside_quotes(cells.value)));
  }
  for (const RowShape pair : {RowShape{shape.separator}, RowShape{shape.separator, 2, 1, 0}}) {
    const bool headed = rows.empty() || &first != rows.data();  // which would still make it wide
    if (headed || !request.columns.empty() || shape.separator == '\t' ||
        !all_read(rows, pair, false))
      continue;
    remedy += fmt::format("; or give {} to take all the rest as the word", pair.as_option(request));
    break;
  }
  fail_at(file, first.number, "{} has {}; {}", excerpt(trim(first.text)),
          request.columns.empty()
              ? "more than two columns"
              : fmt::format("{} columns, and {} {} does not name two of them", shape.width,
                            request.columns_option().name(), excerpt(request.columns)),
          remedy);
}

/// Sets `labels` and `thousands` from the first rows' values, and refuses a table of scores.
void survey_values(const InputFile& file, std::span<const Line> rows, const TableRequest& request,
                   TableLayout& layout) {
  using enum WholeNumber::Kind;
  std::size_t values = 0;
  std::size_t numbers = 0;
  std::size_t scores = 0;
  WholeNumber::Kind kind = kNotNumber;
  Row scratch;
  for (const Line& row : rows) {
    const std::optional<Cells> cells = layout.split(row.text, scratch);
    if (!cells || cells->value.empty()) continue;
    const std::string_view value = inside_quotes(cells->value);
    kind = parse_whole_number(value).kind;
    ++values;
    numbers += kind != kNotNumber ? 1 : 0;
    scores += kind == kNegative && !is_minus_one(value) ? 1 : 0;
    layout.thousands |= kind == kWhole;
  }
  layout.labels = request.is_grouping() && are_labels(values, numbers, kind != kNotNumber);
  if (scores > 1 && 4 * scores > rows.size()) {
    fail_at(file, kWholeFile,
            "its numbers are scores, as in a SentencePiece .vocab, not {}s; count the corpus that "
            "spm_encode gives, with {}",
            request.value(), option::counting());
  }
}

}  // namespace

TableLayout detect_layout(const InputFile& file, std::span<const Line> sample,
                          const TableRequest& request) {
  refuse_tuples(file, sample);
  const bool detected = request.format == TableFormat::kAuto;
  Fit fit = fit_pair(sample, request);
  if (const Fit wide = 2 * fit.lines > sample.size() ? Fit() : fit_wide(sample, request);
      wide.lines > fit.lines && (detected || !request.columns.empty() ||
                                 !find_heading(sample, wide, request).header.empty())) {
    fit = wide;
  }
  if (fit.lines == 0 && detected) {
    fail_at(file, sample.front().number, "{} is not a word and a {}; put a tab between the two",
            excerpt(trim(sample.front().text)), request.value());
  }
  const Heading heading = find_heading(sample, fit, request);
  const std::span<const Line> rows = sample.subspan(heading.lines);
  const Header header =
      Header(heading.header).first(std::min(heading.header.size(), fit.shape.width));

  std::optional<RowShape> shape;
  if (request.columns.empty()) {
    shape = evident_columns(fit.shape, header, rows, request.role);
  } else {
    shape = requested_columns(fit.shape, header, request);
    const bool plain_pair = fit.shape.width == 2 && !fit.labels;
    if (request.shared_columns && plain_pair && !(shape && all_read(rows, *shape, false))) {
      return detect_layout(file, sample, {request.role, request.format});
    }
  }
  if (!shape) {
    ask_for_columns(file, sample[heading.lines - (header.empty() && !rows.empty() ? 0 : 1)], rows,
                    fit.shape, request);
  }
  const bool order_is_told = !request.columns.empty() || column_for(header, request.role) ||
                             column_for(header, Role::kWord);
  if (fit.rival && (!order_is_told || fit.rival->separator != fit.shape.separator)) {
    fail_at(file, sample.back().number, "{} can be read in two ways; give {} or {}",
            excerpt(trim(sample.back().text)), fit.shape.as_option(request),
            fit.rival->as_option(request));
  }
  TableLayout layout = {*shape, heading.lines, !header.empty()};
  survey_values(file, rows, request, layout);
  return layout;
}

bool is_bare_header(std::string_view line) {
  Row cells;
  const std::string_view separators = contains(line, '\t') ? "\t" : ",; ";
  return std::ranges::any_of(separators, [&](char separator) {
    split_cells(line, separator, cells);
    return cells.size() >= 2 && std::ranges::none_of(cells, holds_number) &&
           column_for(cells, Role::kCount) && column_for(cells, Role::kWord);
  });
}

}  // namespace divgroup
