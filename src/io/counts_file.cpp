#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "divgroup/limits.hpp"
#include "io/messages.hpp"
#include "io/readers.hpp"
#include "io/table_reader.hpp"
#include "support/progress.hpp"

namespace divgroup {
namespace {

constexpr TableKind kCounts = {"count", "--counts-format", "reading counts"};
constexpr std::string_view kHowToCount = "make counts with `divgroup count CORPUS`";

/// Whether the values are `first`, `first` + 1 and so on, each once, in any order.
bool are_ids(std::span<const std::uint64_t> values, std::uint64_t first) {
  std::vector<bool> seen(values.size());
  for (const std::uint64_t value : values) {
    if (value - first >= values.size() || seen[value - first]) return false;
    seen[value - first] = true;
  }
  return true;
}

/// Ids from 0 are refused, except in the form that write_counts() may have given them. Real counts
/// can run from 1 by chance in a short list.
void check_for_ids(const InputFile& file, std::span<const std::uint64_t> counts, TableFormat format,
                   const Execution& execution) {
  const bool from_zero = counts.size() >= 3 && are_ids(counts, 0);
  if (from_zero && format != TableFormat::kTab) {
    fail_at(file, kWholeFile,
            "its numbers are the ids 0 to {}, as in a Marian or other YAML vocabulary, not counts; "
            "{}, or name the format with {} if they are counts",
            counts.size() - 1, kHowToCount, kCounts.flag);
  }
  if (from_zero || (counts.size() >= 10 && are_ids(counts, 1))) {
    warn(execution, message_at(file, kWholeFile,
                               "its numbers are consecutive, like ids or ranks; if they are, {}",
                               kHowToCount));
  }
}

bool is_total(std::string_view word) {
  return word == "total" || word == "Total" || word == "TOTAL" || word == "Grand Total" ||
         word == "Sum";
}

}  // namespace

Vocabulary parse_counts(InputFile& file, TableFormat format, const Execution& execution) {
  begin_text(file);
  TableReader table(file, kCounts, format, execution);
  std::vector<std::uint64_t> counts;
  std::uint64_t total = 0;
  WordList words = table.read([&](const TableRow& row, std::uint32_t word) {
    if (row.number > limits::kTotalCount - total) {
      fail_at(file, row.line, "the counts add up to more than the limit of {}; scale them down",
              limits::kTotalCount);
    }
    total += row.number;
    if (word == counts.size()) counts.push_back(0);
    counts[word] += row.number;
  });

  if (counts.size() > 2 && 2 * counts.back() == total && is_total(words[words.size() - 1])) {
    warn(execution, message_at(file, kWholeFile,
                               "its last row looks like the sum of the others but was read as a "
                               "word; if it is the sum, delete it"));
  }
  if (format == TableFormat::kAuto) check_for_ids(file, counts, table.layout().format, execution);
  if (counts.size() > 1 &&
      std::ranges::adjacent_find(counts, std::not_equal_to()) == counts.end()) {
    warn(execution, message_at(file, kWholeFile,
                               "every count is {}, so entropy can only balance the groups' sizes",
                               counts.front()));
  }
  return {std::move(words), std::move(counts)};
}

Vocabulary read_counts(const std::filesystem::path& path, const CountsFileOptions& options,
                       const Execution& execution) {
  InputFile file(path);
  return parse_counts(file, options.format, execution);
}

}  // namespace divgroup
