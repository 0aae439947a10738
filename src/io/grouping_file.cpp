#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "io/messages.hpp"
#include "io/readers.hpp"
#include "io/table_reader.hpp"
#include "io/text.hpp"
#include "support/progress.hpp"
#include "vocabulary/word_index.hpp"

namespace divgroup {
namespace {

constexpr TableKind kGrouping = {"group", "--grouping-format", "reading groups", true};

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

}  // namespace

Grouping parse_grouping(InputFile& file, TableFormat format, const Execution& execution) {
  begin_text(file);
  TableReader table(file, kGrouping, format, execution);
  WordList labels;
  WordIndex label_index;
  std::vector<std::uint64_t> ids;
  WordList words = table.read([&](const TableRow& row, std::uint32_t word) {
    std::uint64_t id = row.number;
    if (table.layout().labels) {
      check_word(file, row.line, row.value);
      id = label_index.find_or_append(labels, row.value);
    }
    if (id == std::numeric_limits<std::uint64_t>::max()) {
      fail_at(file, row.line, "the group {} is too large; number the groups from 0",
              excerpt(row.value));
    }
    if (word == ids.size()) ids.push_back(id);
    if (ids[word] != id) {
      fail_at(file, row.line, "the word {} is already in another group; keep one of its lines",
              excerpt(row.word));
    }
  });

  if (!labels.empty()) {
    warn(execution, message_at(file, kWholeFile,
                               "its groups have labels; they became 0 to {} in order of appearance",
                               labels.size() - 1));
  } else if (!are_dense(ids)) {
    const std::vector<std::uint64_t> old = renumber(ids);
    warn(execution,
         message_at(file, kWholeFile, "its group ids, {} to {}, became 0 to {} in the same order",
                    old.front(), old.back(), old.size() - 1));
  }
  return {std::move(words), std::vector<std::uint32_t>(ids.begin(), ids.end())};
}

Grouping read_grouping(const std::filesystem::path& path, const GroupingFileOptions& options,
                       const Execution& execution) {
  InputFile file(path);
  return parse_grouping(file, options.format, execution);
}

}  // namespace divgroup
