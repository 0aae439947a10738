#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "divgroup/execution.hpp"
#include "io/stream/line_reader.hpp"
#include "io/stream/messages.hpp"
#include "io/tables/table_layout.hpp"

namespace divgroup {

struct TableRow {
  std::string_view word;
  std::string_view value;  ///< Without quotes.
  std::uint64_t line = kWholeFile;
};

/// Distinct words in the file's order, each with its value.
struct Table {
  WordList words;
  std::vector<std::uint64_t> values;
};

/// Reads a table of words and values: a counts file or a grouping file, in any of their forms.
class TableReader {
 public:
  using ValueOf = std::function<std::uint64_t(const TableRow&)>;

  /// Folds the value of a word's later row into the one that it has.
  using Combine = std::function<void(std::uint64_t& kept, std::uint64_t value, const TableRow&)>;

  TableReader(InputFile& file, const TableRequest& request, const Execution& execution);

  /// A line that is no row is an InputError. A row whose word is blank is skipped with a warning.
  Table read(const ValueOf& value_of, const Combine& combine);

  /// The row's value, which must be a whole number.
  std::uint64_t whole_value(const TableRow& row);

  [[nodiscard]] const TableLayout& layout() const { return layout_; }

 private:
  bool parse(const Line& line, TableRow& row);
  void note_quotes(std::string_view word, std::uint64_t line);
  bool quotes_are_csv(std::size_t words) const;
  Table without_quotes(const Table& table, const Combine& combine);

  InputFile& file_;
  TableRequest request_;
  const Execution& execution_;
  LineReader lines_;
  std::span<const Line> block_;
  TableLayout layout_;
  std::string header_;
  std::vector<std::string_view> scratch_;
  BlankWords blank_words_;
  bool told_of_thousands_ = false;
  bool told_of_mark_ = false;

  /// Whether quotes are those of CSV is settled by the whole file.
  struct {
    std::size_t words = 0;
    std::uint64_t first_line = 0;
    std::uint64_t first_unclosed_line = 0;
    bool values = false;
    bool around_separator = false;
    Escape escape = Escape::kDoubled;
  } quoted_;
};

/// For a file that had to hold rows.
[[noreturn]] void fail_as_empty(const InputFile& file, const TableRequest& request);

}  // namespace divgroup
