#include <algorithm>
#include <utility>
#include <vector>

#include "divgroup/limits.hpp"
#include "io/readers.hpp"
#include "io/stream/messages.hpp"
#include "io/tables/counts_checks.hpp"
#include "io/tables/table_row.hpp"
#include "io/tables/word_table.hpp"
#include "support/progress.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

/// A first or last row, which may be the table's total.
struct EdgeRow {
  std::string word;
  std::uint64_t count = 0;
  std::uint64_t line = kWholeFile;
};

void drop_total(const TableReader& reader, const EdgeRow& row, std::uint64_t others,
                WordTable& table, const Execution& execution) {
  if (row.count != others) {
    fail_at(reader.file(), row.line,
            "{} may be a word, or the total of a longer table; delete the line, or give {} if it "
            "is a word",
            excerpt(row.word), reader.layout().as_option(reader.request()));
  }
  note(execution, "skipped",
       message_at(reader.file(), row.line, "{}, as the sum of the other rows", excerpt(row.word)));
  WordTable rest;
  for (std::size_t at = 0; at < table.values.size(); ++at) {
    const bool total = table.words[at] == row.word;
    if (total && table.values[at] == row.count) continue;
    rest.words.push_back(table.words[at]);
    rest.values.push_back(table.values[at] - (total ? row.count : 0));
  }
  table = std::move(rest);
}

/// Empty for a file without rows.
Vocabulary parse_shard(InputFile& file, const CountsFileOptions& options,
                       const Execution& execution) {
  TableReader reader(file, {Role::kCount, options.format, options.columns, options.shared_columns},
                     execution);
  std::uint64_t total = 0;
  std::size_t rows = 0;
  EdgeRow first;
  EdgeRow last;
  const auto count_of = [&](const TableCell& cell) {
    const std::uint64_t count = whole_value(reader, cell);
    if (count > limits::kTotalCount - total) {
      fail_at(file, cell.line, "the counts add up to more than the limit of {}; scale them down",
              limits::kTotalCount);
    }
    last.count = 0;
    if (count >= total) (rows == 0 ? first : last) = {unquote(cell.word), count, cell.line};
    ++rows;
    total += count;
    return count;
  };
  WordTable table = read_word_table(
      reader, count_of, [](std::uint64_t& sum, std::uint64_t count, auto&) { sum += count; },
      execution);
  const bool plain = options.format == TableFormat::kAuto && rows > 2;
  for (const EdgeRow& row : {first, last}) {
    if (!plain || !is_total_row(row.word, row.count, total - row.count)) continue;
    drop_total(reader, row, total - row.count, table, execution);
    break;
  }
  const bool may_be_ours =
      reader.layout().separator == '\t' && !reader.layout().has_header && rows < kFewestIds;
  if (plain && !reader.layout().values_are_named && rows == table.values.size() && !may_be_ours &&
      are_ids(table.words, table.values)) {
    fail_at(
        file, kWholeFile,
        "its numbers are consecutive, like the ids of a Marian or other vocabulary, not counts; "
        "make counts with {}, or give {} if they are counts",
        option::counting(), reader.layout().as_option(reader.request()));
  }
  return {std::move(table.words), std::move(table.values)};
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
    if (parts[at].size() == 0)
      note(execution, "skipped", empty_shard_message(input_name(paths[at])));
  }
  parts.insert(parts.begin(), std::move(counted));
  std::erase_if(parts, [](const Vocabulary& part) { return part.size() == 0; });
  return parts.size() == 1 ? std::move(parts.front()) : merge(parts, execution);
}

}  // namespace divgroup
