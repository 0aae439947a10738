#include <algorithm>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "data/word_index.hpp"
#include "io/readers.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/signatures.hpp"
#include "io/tables/grouping_formats.hpp"
#include "io/tables/whole_number.hpp"
#include "io/tables/word_table.hpp"
#include "support/progress.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

/// Marks a value as the index of a label. No number that is kept as one is so large.
constexpr std::uint64_t kLabel = limits::kWords;

bool is_bits(std::string_view text) {
  return text.find_first_not_of("01") == std::string_view::npos;
}

/// Whether digits may be more than their number: a path in Brown clustering's tree, where 01 and
/// 001 differ.
bool may_be_label(std::string_view value) {
  if (value.size() < 2) return false;
  if (value.front() == '0') return std::ranges::all_of(value, is_digit);
  return value.size() > 9 && is_bits(value);
}

/// Turns labels that are only numbers padded with zeros into those, if the whole file bears it out.
bool read_as_padded(std::vector<std::uint64_t>& ids, const WordList& labels) {
  std::vector<std::uint64_t> distinct = ids;
  std::ranges::sort(distinct);
  std::set<std::uint64_t> numbers;
  std::set<std::size_t> lengths;
  bool all_bits = true;
  for (auto id = distinct.begin(); id != distinct.end();
       id = std::upper_bound(id, distinct.end(), *id)) {
    if (*id == kNoise) continue;
    const std::string text = *id < kLabel ? std::to_string(*id) : std::string(labels[*id - kLabel]);
    const WholeNumber number = parse_whole_number(text);
    if (number.kind != WholeNumber::Kind::kWhole || number.value >= kLabel ||
        !numbers.insert(number.value).second) {
      return false;
    }
    lengths.insert(text.size());
    all_bits &= is_bits(text);
  }
  if (all_bits && lengths.size() > 1) return false;
  for (std::uint64_t& id : ids)
    id = id < kLabel || id == kNoise ? id : parse_whole_number(labels[id - kLabel]).value;
  return true;
}

/// Numbers the groups in order of appearance, and returns how many there are.
std::size_t number_as_they_appear(std::vector<std::uint64_t>& ids) {
  std::unordered_map<std::uint64_t, std::uint64_t> number_of;
  for (std::uint64_t& id : ids) id = number_of.try_emplace(id, number_of.size()).first->second;
  return number_of.size();
}

/// Whether ids with gaps are more likely counts: far apart, or falling down a column without a 0.
bool are_more_like_counts(const GroupRows& rows) {
  const std::uint64_t highest = std::ranges::max(rows.ids);
  if (highest < rows.ids.size()) {
    std::vector<char> used(highest + 1);
    for (const std::uint64_t id : rows.ids) used[id] = 1;
    if (std::ranges::count(used, 0) == 0) return false;
  }
  const std::unordered_set<std::uint64_t> distinct(rows.ids.begin(), rows.ids.end());
  bool falls =
      rows.words.size() > 3 && rows.ids.back() > 0 && rows.ids.back() < rows.ids[rows.per_word - 1];
  for (std::size_t at = 2 * rows.per_word - 1; falls && at < rows.ids.size(); at += rows.per_word) {
    falls = rows.ids[at] <= rows.ids[at - rows.per_word];
  }
  return falls || highest >= 4 * distinct.size() + 16;
}

/// Gives -1 the id after the highest.
void number_noise(std::vector<std::uint64_t>& ids, const InputFile& file,
                  const Execution& execution) {
  if (std::ranges::count(ids, kNoise) == 0) return;
  std::uint64_t next = 0;
  for (const std::uint64_t id : ids) next = std::max(next, id + 1);  // kNoise + 1 is 0
  std::ranges::replace(ids, kNoise, next);
  note(execution, "groups", message_at(file, kWholeFile, "-1 became {}", next));
}

[[noreturn]] void fail_as_counts(const InputFile& file, const GroupRows& rows, const Layout& layout,
                                 const TableRequest& request) {
  fail_at(file, kWholeFile,
          "its numbers, up to {}, look more like counts than group ids; give {}{} if they are ids",
          std::ranges::max(rows.ids),
          layout.values.size() > 1
              ? request.columns_option().set_to("1,2") + " to read the first alone, or "
              : "",
          layout.values.size() > 1 && layout.separator != '\t'
              ? request.columns_option().set_to(fmt::format("1,2-{}", layout.width))
              : layout.as_option(request));
}

/// A table of words and their groups, in any of its forms. Labels become ids.
GroupRows read_group_table(InputFile& file, const TableRequest& request,
                           const Execution& execution) {
  TableReader reader(file, request, execution);
  const Layout& layout = reader.layout();
  WordList labels;
  WordIndex label_index;
  bool all_bits = true;
  const auto id_of = [&](const TableCell& cell) {
    all_bits = all_bits && is_bits(cell.value);
    if (layout.labels || may_be_label(cell.value)) {
      check_word(file, cell.line, cell.value);
      return kLabel + label_index.find_or_append(labels, cell.value);
    }
    if (is_minus_one(cell.value)) return kNoise;
    const std::uint64_t id = whole_value(reader, cell);
    if (id >= kLabel) fail_as_huge_group(file, cell.line, cell.value);
    return id;
  };
  const auto check_same = [&](std::uint64_t kept, std::uint64_t id, const TableCell& cell) {
    if (kept == id) return;
    fail_at(file, cell.line, "the word {} is already in another group; keep one of its lines",
            excerpt(cell.word));
  };
  auto [words, ids] = read_word_table(reader, id_of, check_same, execution);
  if (ids.empty()) fail_as_empty(file, request);
  GroupRows rows = {std::move(words), std::move(ids), layout.values.size()};

  bool labelled = layout.labels || (!labels.empty() && !read_as_padded(rows.ids, labels));
  if (!labelled) number_noise(rows.ids, file, execution);
  if (!labelled && (all_bits || !layout.values_are_named) && are_more_like_counts(rows)) {
    if (!all_bits) fail_as_counts(file, rows, layout, request);
    labelled = request.format == TableFormat::kAuto;
  }
  if (labelled) {
    note(execution, "groups",
         message_at(file, kWholeFile, "labels became 0 to {} in order of appearance",
                    number_as_they_appear(rows.ids) - 1));
  }
  return rows;
}

/// A text of ours may start with any word, NumPy's signature too.
bool holds_npy_array(InputFile& file) {
  return file.peek(kNpySignature.size()) == kNpySignature &&
         !starts_as_plain_text(file.peek(kSignatureBytes));
}

GroupRows read_group_rows(InputFile& file, const GroupingFileOptions& options,
                          const Execution& execution) {
  const TableRequest request = {Role::kGroup, options.format, options.columns,
                                options.shared_columns};
  if (holds_npy_array(file)) {
    if (!options.columns.empty() && !options.shared_columns) {
      fail_at(file, kWholeFile, "it is a NumPy array, which is read whole; leave out {}",
              request.columns_option().name());
    }
    GroupRows rows = read_npy_grouping(file, execution);
    number_noise(rows.ids, file, execution);
    if (options.format == TableFormat::kAuto && are_more_like_counts(rows))
      fail_as_counts(file, rows, {}, request);
    return rows;
  }
  return read_group_table(file, request, execution);
}

}  // namespace

Grouping parse_grouping(InputFile& file, const GroupingFileOptions& options,
                        const Execution& execution) {
  GroupRows rows = read_group_rows(file, options, execution);
  std::vector<std::uint32_t> ids(rows.ids.begin(), rows.ids.end());
  std::vector<std::uint32_t> sorted;
  for (std::size_t word = 0; rows.per_word > 1 && word < rows.words.size(); ++word) {
    const auto own = std::span(ids).subspan(word * rows.per_word, rows.per_word);
    sorted.assign(own.begin(), own.end());
    std::ranges::sort(sorted);
    if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
      fail_at(file, kWholeFile,
              "the word {} has group {} twice; a word's groups must differ, so if a column holds "
              "something else, leave it out with {}",
              excerpt(rows.words[word]), *twice, option::kGroupingColumns.name());
    }
  }
  return {std::move(rows.words), std::move(ids), rows.per_word};
}

Grouping read_grouping(const std::filesystem::path& path, const GroupingFileOptions& options,
                       const Execution& execution) {
  InputFile file(path, execution);
  return parse_grouping(file, options, execution);
}

}  // namespace divgroup
