#include <algorithm>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "io/readers.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/signatures.hpp"
#include "io/stream/text.hpp"
#include "io/tables/grouping_formats.hpp"
#include "io/tables/table_reader.hpp"
#include "io/tables/whole_number.hpp"
#include "support/progress.hpp"
#include "vocabulary/word_index.hpp"

namespace divgroup {
namespace {

/// Marks a value as the index of a label. No number that is kept as one is so large.
constexpr std::uint64_t kLabel = kGroupIdLimit;

/// Whether every id from 0 to the highest occurs.
bool are_dense(std::span<const std::uint64_t> ids) {
  const std::uint64_t highest = std::ranges::max(ids);
  if (highest >= ids.size()) return false;
  std::vector<char> used(highest + 1);
  for (const std::uint64_t id : ids) used[id] = 1;
  return std::ranges::find(used, 0) == used.end();
}

/// Replaces each id by its rank among the distinct ids, and returns those.
std::vector<std::uint64_t> renumber(std::vector<std::uint64_t>& ids) {
  std::vector<std::uint64_t> distinct = ids;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  for (std::uint64_t& id : ids) {
    id = static_cast<std::uint64_t>(std::ranges::lower_bound(distinct, id) - distinct.begin());
  }
  return distinct;
}

bool is_bits(std::string_view text) {
  return text.find_first_not_of("01") == std::string_view::npos;
}

/// Whether a value among numbers may be more than its number: -1, which clusterings give to noise,
/// or digits that may be a path in Brown clustering's tree, where 01 and 001 differ.
bool may_be_label(std::string_view value) {
  if (value.size() < 2) return false;
  if (value.front() == '0') return std::ranges::all_of(value, is_digit);
  return is_minus_one(value) || (value.size() > 18 && is_bits(value));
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
    id = id < kLabel ? id : parse_whole_number(labels[id - kLabel]).value;
  return true;
}

/// Numbers the groups in order of appearance, and returns how many there are.
std::size_t number_as_they_appear(std::vector<std::uint64_t>& ids) {
  std::unordered_map<std::uint64_t, std::uint64_t> number_of;
  for (std::uint64_t& id : ids) id = number_of.try_emplace(id, number_of.size()).first->second;
  return number_of.size();
}

/// Renumbers the ids, with a warning, if they are not 0..C-1.
Grouping grouping_of(GroupRows rows, const InputFile& file, const Execution& execution) {
  if (!are_dense(rows.ids)) {
    const std::vector<std::uint64_t> old = renumber(rows.ids);
    warn(execution,
         message_at(file, kWholeFile, "its group ids, {} to {}, became 0 to {} in the same order",
                    old.front(), old.back(), old.size() - 1));
  }
  return {std::move(rows.words), std::vector<std::uint32_t>(rows.ids.begin(), rows.ids.end()),
          rows.per_word};
}

/// A table of words and their groups, in any of its forms. Labels become ids.
GroupRows read_group_table(InputFile& file, const TableRequest& request,
                           const Execution& execution) {
  TableReader reader(file, request, execution);
  WordList labels;
  WordIndex label_index;
  const auto id_of = [&](const TableRow& row) {
    if (reader.layout().labels || may_be_label(row.value)) {
      check_word(file, row.line, row.value);
      return kLabel +
             label_index.find_or_append(labels, is_minus_one(row.value) ? "-1" : row.value);
    }
    const std::uint64_t id = reader.whole_value(row);
    if (id >= kGroupIdLimit) fail_as_huge_group(file, row.line, row.value);
    return id;
  };
  auto [words, ids] = reader.read(id_of, [&](auto& kept, std::uint64_t id, const TableRow& row) {
    if (kept == id) return;
    fail_at(file, row.line, "the word {} is already in another group; keep one of its lines",
            excerpt(row.word));
  });
  if (ids.empty()) fail_as_empty(file, request);

  if (reader.layout().labels || (!labels.empty() && !read_as_padded(ids, labels))) {
    warn(execution, message_at(file, kWholeFile,
                               "its groups have labels; they became 0 to {} in order of appearance",
                               number_as_they_appear(ids) - 1));
  }
  return {std::move(words), std::move(ids)};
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
    return read_npy_grouping(file, execution);
  }
  begin_text(file);
  const bool tabs = options.format == TableFormat::kAuto || options.format == TableFormat::kTab;
  if (!tabs || !options.columns.empty() || !is_format2(file)) {
    return read_group_table(file, request, execution);
  }
  GroupRows rows = read_format2(file, execution);
  if (rows.ids.empty()) fail_as_empty(file, request);
  return rows;
}

}  // namespace

Grouping parse_grouping(InputFile& file, const GroupingFileOptions& options,
                        const Execution& execution) {
  return grouping_of(read_group_rows(file, options, execution), file, execution);
}

Grouping read_grouping(const std::filesystem::path& path, const GroupingFileOptions& options,
                       const Execution& execution) {
  InputFile file(path, execution);
  return parse_grouping(file, options, execution);
}

}  // namespace divgroup
