#include <algorithm>
#include <utility>
#include <vector>

#include "divgroup/limits.hpp"
#include "io/readers.hpp"
#include "io/stream/messages.hpp"
#include "io/tables/table_reader.hpp"
#include "support/progress.hpp"

namespace divgroup {
namespace {

/// Ids from 0 are refused, except in the form that write_counts() may have given them.
void check_for_ids(const InputFile& file, std::span<const std::uint64_t> counts,
                   const TableLayout& layout, const Execution& execution) {
  if (!look_like_ids(counts)) return;
  const bool from_zero = std::ranges::max(counts) + 1 == counts.size();
  if (from_zero && layout.width == 2 && (layout.separator != '\t' || layout.value == 0)) {
    fail_at(file, kWholeFile,
            "its numbers are the ids 0 to {}, as in a Marian or other YAML vocabulary, not counts; "
            "make counts with {}, or give {} if they are counts",
            counts.size() - 1, option::counting(), layout.as_option({}));
  }
  warn(
      execution,
      message_at(file, kWholeFile,
                 "its numbers are consecutive, like ids or ranks; if they are, make counts with {}",
                 option::counting()));
}

/// Rows of count 0 apart, which fairseq pads its dictionaries with.
void check_for_dummies(const InputFile& file, std::span<const std::uint64_t> counts,
                       const Execution& execution) {
  const std::uint64_t most = std::ranges::max(counts);
  const auto same = static_cast<std::size_t>(std::ranges::count(counts, most));
  const auto zeros = static_cast<std::size_t>(most == 0 ? 0 : std::ranges::count(counts, 0));
  if (same < 2 || same <= zeros || same + zeros < counts.size()) return;
  warn(execution, message_at(file, kWholeFile,
                             "every count is {}{}, so entropy can only balance the groups' sizes; "
                             "real ones come from {}",
                             most, zeros > 0 ? " or 0" : "", option::counting()));
}

bool is_total(std::string_view word) {
  return word == "total" || word == "Total" || word == "TOTAL" || word == "Grand Total" ||
         word == "Sum";
}

/// Empty for a file without rows.
Vocabulary parse_shard(InputFile& file, const CountsFileOptions& options,
                       const Execution& execution) {
  begin_text(file);
  TableReader reader(file, {Role::kCount, options.format, options.columns, options.shared_columns},
                     execution);
  std::uint64_t total = 0;
  const auto count_of = [&](const TableRow& row) {
    const std::uint64_t count = reader.whole_value(row);
    if (count > limits::kTotalCount - total) {
      fail_at(file, row.line, "the counts add up to more than the limit of {}; scale them down",
              limits::kTotalCount);
    }
    total += count;
    return count;
  };
  auto [words, counts] =
      reader.read(count_of, [](std::uint64_t& sum, std::uint64_t count, auto&) { sum += count; });
  if (counts.empty()) return {};

  if (counts.size() > 2 && 2 * counts.back() == total && is_total(words[words.size() - 1])) {
    warn(execution, message_at(file, kWholeFile,
                               "its last row looks like the sum of the others but was read as a "
                               "word; if it is the sum, delete it"));
  }
  if (options.format == TableFormat::kAuto) check_for_ids(file, counts, reader.layout(), execution);
  check_for_dummies(file, counts, execution);
  return {std::move(words), std::move(counts)};
}

}  // namespace

Vocabulary parse_counts(InputFile& file, const CountsFileOptions& options,
                        const Execution& execution) {
  Vocabulary vocabulary = parse_shard(file, options, execution);
  if (vocabulary.size() == 0) fail_as_empty(file, {});
  return vocabulary;
}

Vocabulary read_counts(const std::filesystem::path& path, const CountsFileOptions& options,
                       const Execution& execution) {
  InputFile file(path, execution);
  return parse_counts(file, options, execution);
}

std::vector<Vocabulary> read_counts_files(const std::vector<std::filesystem::path>& paths,
                                          const CountsFileOptions& options,
                                          const Execution& execution) {
  CountsFileOptions for_each = options;
  for_each.shared_columns |= paths.size() > 1;
  std::vector<Vocabulary> parts;
  for (const std::filesystem::path& path : paths) {
    InputFile file(path, execution);
    parts.push_back(parse_shard(file, for_each, execution));
  }
  return parts;
}

Vocabulary add_counts_files(Vocabulary counted, const std::vector<std::filesystem::path>& paths,
                            const CountsFileOptions& options, const Execution& execution) {
  if (paths.empty()) return counted;
  std::vector<Vocabulary> parts = read_counts_files(paths, options, execution);
  for (std::size_t at = 0; at < paths.size(); ++at) {
    if (parts[at].size() == 0) warn(execution, empty_shard_message(input_name(paths[at])));
  }
  parts.insert(parts.begin(), std::move(counted));
  std::erase_if(parts, [](const Vocabulary& part) { return part.size() == 0; });
  return parts.size() == 1 ? std::move(parts.front()) : merge(parts, execution);
}

}  // namespace divgroup
