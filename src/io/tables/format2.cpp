#include <algorithm>
#include <utility>

#include "io/stream/line_reader.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/text.hpp"
#include "io/tables/grouping_formats.hpp"
#include "io/tables/table_layout.hpp"
#include "io/tables/table_row.hpp"
#include "io/tables/whole_number.hpp"
#include "vocabulary/word_index.hpp"

// Format 2 of a grouping: `word<TAB>group<TAB>group...`, with no header and no quoting.
namespace divgroup {
namespace {

bool is_whole_cell(std::string_view cell) {
  return parse_whole_number(cell).kind == WholeNumber::Kind::kWhole;
}

std::uint64_t id_in_cell(const InputFile& file, const Line& line, std::string_view cell) {
  const WholeNumber number = parse_whole_number(cell);
  if (number.kind != WholeNumber::Kind::kWhole) {
    fail_at(file, line.number,
            "the group {} is not a whole number of 0 or more; mend or delete the line",
            excerpt(cell));
  }
  if (number.value >= kGroupIdLimit) fail_as_huge_group(file, line.number, cell);
  return number.value;
}

}  // namespace

bool is_format2(InputFile& file) {
  std::string_view head = file.peek(kLineBytes + 1);
  if (head.size() > kLineBytes) head = head.substr(0, head.find_last_of("\r\n") + 1);
  std::vector<std::string_view> cells;
  bool several = false;
  for (std::size_t lines = 0; lines < kSampleLines && !head.empty();) {
    const std::string_view line = head.substr(0, head.find_first_of("\r\n"));
    head.remove_prefix(std::min(line.size() + 1, head.size()));
    split_cells(line, '\t', cells);
    if (cells.empty()) continue;
    if (lines++ == 0 && cells.front().empty())
      return false;  // pandas's header, as in `<TAB>0<TAB>1`
    if (!std::all_of(cells.begin() + 1, cells.end(), is_whole_cell)) return false;
    several |= cells.size() > 2 && !cells.front().empty();
  }
  return several;
}

GroupRows read_format2(InputFile& file, const Execution& execution) {
  LineReader reader(file, kReadingGroups, execution);
  GroupRows rows;
  WordIndex index;
  BlankWords blank_words;
  std::uint64_t first_line = kWholeFile;
  bool told_of_mark = false;
  std::vector<std::string_view> cells;
  std::vector<std::uint64_t> ids;
  std::vector<std::uint64_t> scratch;
  for (auto lines = reader.next_block(); !lines.empty(); lines = reader.next_block()) {
    for (const Line& line : lines) {
      split_cells(line.text, '\t', cells);
      const std::string_view word = cells.front();
      if (word.empty()) {
        blank_words.add(line.number);
        continue;
      }
      check_word(file, line.number, word);
      if (word.starts_with(kByteOrderMark) && !std::exchange(told_of_mark, true)) {
        warn(execution, stray_mark_message(file, line.number));
      }
      ids.clear();
      for (const std::string_view cell : std::span(cells).subspan(1)) {
        ids.push_back(id_in_cell(file, line, cell));
      }
      if (first_line == kWholeFile) {
        first_line = line.number;
        rows.per_word = ids.size();
      } else if (ids.size() != rows.per_word) {
        fail_at(file, line.number,
                "the word {} has {} group{}, but line {} has {}; give every word the same number",
                excerpt(word), ids.size(), ids.size() == 1 ? "" : "s", first_line, rows.per_word);
      }
      if (const auto twice = repeated_id(ids, scratch)) {
        fail_at(file, line.number, "the word {} has group {} twice; a word's groups must differ",
                excerpt(word), *twice);
      }
      const std::size_t known = rows.words.size();
      if (const std::size_t found = index.find_or_append(rows.words, word); found == known) {
        rows.ids.insert(rows.ids.end(), ids.begin(), ids.end());
      } else if (!std::ranges::equal(ids,
                                     std::span(rows.ids).subspan(found * ids.size(), ids.size()))) {
        fail_at(file, line.number, "the word {} is already in other groups; keep one of its lines",
                excerpt(word));
      }
    }
  }
  blank_words.report(file, execution);
  return rows;
}

}  // namespace divgroup
