#include "io/table_layout.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/messages.hpp"
#include "io/table_row.hpp"
#include "io/text.hpp"
#include "io/whole_number.hpp"

namespace divgroup {
namespace {

using enum TableFormat;

constexpr std::size_t kMostHeadingLines = 10;

/// Of two formats that fit equally many lines, the earlier is the likelier.
constexpr TableFormat kCandidates[] = {kTab, kColon, kSemicolon, kComma, kSpace, kCountFirst};

// A header is known by its names. Any other text where a number belongs is a mistake in the data.
constexpr std::string_view kWordNames[] = {"word",  "token", "term", "type",    "lemma", "vocab",
                                           "form",  "piece", "text", "item",    "key",   "name",
                                           "index", "wort",  "mot",  "palabra", "parola"};
constexpr std::string_view kValueNames[] = {
    "count", "cnt",     "freq",     "frequency", "frequencies", "occurrence", "total",
    "value", "number",  "anzahl",   "group",     "cluster",     "class",      "label",
    "id",    "groupid", "category", "gruppe",    "tag"};

/// Whether some run of letters in the cell is one of the names, in any case, or its plural.
bool holds_name(std::string_view cell, std::span<const std::string_view> names) {
  std::string letters(cell);
  for (char& byte : letters) {
    const auto lower = static_cast<char>(byte | 0x20);
    byte = lower >= 'a' && lower <= 'z' ? lower : ' ';
  }
  for (std::string_view rest = trim(letters); !rest.empty();) {
    const std::string_view run = take_first_field(rest);
    const std::string_view singular = run.ends_with('s') ? run.substr(0, run.size() - 1) : run;
    if (std::ranges::count(names, run) + std::ranges::count(names, singular) > 0) return true;
  }
  return false;
}

std::optional<Cells> cells_of(const Line& line, TableFormat format) {
  return split_row(trim_row(line.text, format), format);
}

/// Whether the line speaks for the format.
bool fits(const Line& line, TableFormat format, bool labels) {
  const std::optional<Cells> cells = cells_of(line, format);
  if (!cells || cells->word.empty() || !(labels || is_number(cells->value))) return false;
  if (separator_of(format) != ' ') return true;
  // `the : 12` and `the, 12` have a space before their value as well.
  const bool punctuated =
      format == kSpace && cells->word.size() > 1 && contains(":,;", cells->word.back());
  return !punctuated && !holds_separator(cells->word, format);
}

struct Fit {
  TableFormat format = kTab;
  std::ptrdiff_t lines = 0;
  std::optional<TableFormat> rival;  ///< Fits as many lines, and is as likely.
};

Fit best_fit(std::span<const Line> sample, TableFormat requested, bool labels) {
  Fit best = {.format = requested == kAuto ? kTab : requested, .rival = {}};
  for (const TableFormat format : kCandidates) {
    if (requested == kAuto ? labels && format == kCountFirst : format != requested) continue;
    const std::ptrdiff_t lines = std::ranges::count_if(sample, [&](const Line& line) {
      if (requested == kAuto) return fits(line, format, labels);
      const std::optional<Cells> cells = cells_of(line, format);
      return cells && (labels || is_number(cells->value));
    });
    if (lines > best.lines) {
      best = {format, lines, std::nullopt};
    } else if (lines == best.lines && best.format != kTab && separator_of(format) == ' ' &&
               (format == kSpace || best.format == kSpace)) {
      best.rival = format;
    }
  }
  return best;
}

bool is_header(const Line& line, const TableLayout& layout) {
  // pandas leaves the name of the words' column out, and calls an unnamed column 0.
  if (is_blank(line.text.front()) && holds_name(line.text, kValueNames) && layout.format == kTab &&
      !contains(trim(line.text), '\t')) {
    return true;
  }
  const std::optional<Cells> cells = cells_of(line, layout.format);
  if (!cells) return false;
  if (cells->word.empty() && cells->value == "0") return true;
  if (std::ranges::any_of(cells->value, is_digit)) return false;
  const bool word_named = cells->word.empty() || holds_name(cells->word, kWordNames);
  const bool value_named =
      holds_name(cells->value, kValueNames) || cells->value == "n" || cells->value == "N";
  if (layout.labels) return word_named && value_named;
  // What stands for a missing number is short, like NaN or null, or starts with #, like #VALUE!.
  return !cells->value.starts_with('#') && (value_named || (word_named && cells->value.size() > 4));
}

/// Whether a line with no header below it is still plainly prose, and no row gone wrong.
bool is_title(const Line& line, TableFormat format) {
  std::string_view row = trim_row(line.text, format);
  if (row.empty() || row.starts_with("sep=")) return true;
  const char separator = separator_of(format);
  if (separator != ' ' && row.starts_with("# ")) return true;
  if (separator != ' ' && holds_separator(row, format)) return false;
  std::size_t fields = 0;
  for (; !row.empty(); ++fields) {
    if (is_digit(take_first_field(row).front())) return false;
  }
  return fields >= (separator == ' ' ? 3 : 2);
}

/// Sets heading_lines, and returns the header if there is one.
std::optional<Line> find_heading(std::span<const Line> sample, TableLayout& layout) {
  std::optional<Line> header;
  for (std::size_t at = 0; at < std::min(sample.size(), kMostHeadingLines); ++at) {
    if (is_header(sample[at], layout)) {
      // A title may look like a header, but then the real one follows before any data.
      header = sample[at];
      layout.heading_lines = at + 1;
    } else if (fits(sample[at], layout.format, layout.labels)) {
      break;
    } else if (!header && at == layout.heading_lines && is_title(sample[at], layout.format)) {
      ++layout.heading_lines;
    }
  }
  return header;
}

/// Brown clustering names its groups by paths of bits, where 01 and 001 are not the same.
bool has_bit_paths(std::span<const Line> data, const TableLayout& layout) {
  std::set<std::size_t> lengths;
  bool leading_zeros = false;
  for (const Line& line : data) {
    const std::optional<Cells> cells = split_row(data_row(line.text, layout), layout.format);
    if (!cells || cells->value.find_first_not_of("01") != std::string_view::npos) return false;
    lengths.insert(cells->value.size());
    leading_zeros |= cells->value.size() > 1 && cells->value.front() == '0';
  }
  return leading_zeros && lengths.size() > 1;
}

/// Whether a comma or a semicolon parts the cells of the line.
bool is_csv(const Line& line, TableFormat format) {
  std::string_view row = trim(line.text);
  return format == kComma || format == kSemicolon ||
         (format == kCountFirst && !is_number(take_first_field(row)));
}

/// pandas heads its index with an empty cell: `,word,count`.
bool has_index_column(const Line& header, TableFormat format) {
  const char separator = separator_of(format);
  const std::string_view row = trim_row(header.text, format);
  return separator != ' ' && header.text.front() == separator &&
         std::ranges::count(row.substr(1), separator) == 1;
}

/// Sets `format` and `labels`.
TableLayout choose_format(const InputFile& file, std::span<const Line> sample,
                          const TableKind& kind, TableFormat requested) {
  Fit fit = best_fit(sample, requested, false);
  const Fit with_labels = kind.allows_labels ? best_fit(sample, requested, true) : Fit();
  // A few titles above a few rows, or a stray word among numbers, do not make labels.
  const bool ends_in_numbers = fits(sample.back(), fit.format, false);
  const bool labels = with_labels.lines > (ends_in_numbers ? 8 : 2) * fit.lines;
  if (labels) fit = with_labels;
  if (fit.lines == 0 && requested == kAuto) {
    fail_at(file, sample.front().number,
            "{} is not a word and a {}; give two columns, or `{} space` if the words hold spaces",
            excerpt(trim(sample.front().text)), kind.value, kind.flag);
  }
  if (fit.rival) {
    fail_at(file, sample.back().number, "{0} can be read in two ways; give `{1} {2}` or `{1} {3}`",
            excerpt(trim(sample.back().text)), kind.flag, name_of(fit.format), name_of(*fit.rival));
  }
  return {.format = fit.format, .labels = labels};
}

/// Sets `quoted` and `thousands` from the cells of the first rows, and refuses a table of another
/// kind.
void survey_cells(const InputFile& file, std::span<const Line> data, const TableKind& kind,
                  TableFormat requested, TableLayout& layout) {
  bool bare_quotes = false;
  std::size_t negative = 0;
  std::vector<Line> crowded;
  for (const Line& line : data) {
    const std::optional<Cells> cells = split_row(data_row(line.text, layout), layout.format);
    if (!cells) continue;
    layout.quoted |= cells->value_was_quoted;
    bare_quotes |= cells->word.starts_with('"') && !is_quoted(cells->word);
    const WholeNumber::Kind number = parse_whole_number(cells->value).kind;
    layout.thousands |= number == WholeNumber::Kind::kWhole;
    negative += number == WholeNumber::Kind::kNegative ? 1 : 0;
    if (holds_separator(cells->word, layout.format)) crowded.push_back(line);
  }
  layout.quoted &= !bare_quotes;
  if (negative > 1 && 4 * negative > data.size()) {
    fail_at(
        file, kWholeFile,
        "its numbers are scores, as in a SentencePiece .vocab, not {0}s; run `divgroup {0}` on the "
        "corpus that spm_encode gives",
        kind.value);
  }
  if (requested == kAuto && layout.format != kTab && 2 * crowded.size() > data.size()) {
    fail_at(file, crowded.front().number,
            "{} has more than two columns; keep the word and the {}, or give `{} {}` to take all "
            "the rest as the word",
            excerpt(trim(crowded.front().text)), kind.value, kind.flag, name_of(layout.format));
  }
}

}  // namespace

std::string_view data_row(std::string_view line, const TableLayout& layout) {
  const std::string_view row = trim_row(line, layout.format);
  return layout.index_column ? row.substr(row.find(separator_of(layout.format)) + 1) : row;
}

TableLayout detect_layout(const InputFile& file, std::span<const Line> sample,
                          const TableKind& kind, TableFormat requested) {
  TableLayout layout = choose_format(file, sample, kind, requested);
  const std::optional<Line> header = find_heading(sample, layout);
  layout.index_column = header && has_index_column(*header, layout.format);
  // Our own files, and most that scripts write, take quotes as they come. Those have no header.
  layout.quoted = header || is_csv(sample.back(), layout.format);
  const std::span<const Line> data = sample.subspan(layout.heading_lines);
  survey_cells(file, data, kind, requested, layout);
  layout.labels |= kind.allows_labels && has_bit_paths(data, layout);
  return layout;
}

}  // namespace divgroup
