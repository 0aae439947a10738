#include <bit>
#include <cmath>

#include "data/normalise.hpp"
#include "divgroup/limits.hpp"
#include "io/readers.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/npy_header.hpp"
#include "io/stream/signatures.hpp"
#include "io/tables/real_number.hpp"
#include "io/tables/word_table.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

double stored_score(StoredNumber type, const char* bytes) {
  const std::uint64_t bits = type.integer(bytes);
  if (type.kind == 'i') return static_cast<double>(static_cast<std::int64_t>(bits));
  if (type.is_integer()) return static_cast<double>(bits);
  if (type.width == 8) return std::bit_cast<double>(bits);
  if (type.width == 4) return float_from_bits(static_cast<std::uint32_t>(bits));
  const auto half = static_cast<std::uint16_t>(bits);
  return type.kind == 'f' ? from_float16(half) : from_bfloat16(half);
}

Scores read_npy_scores(InputFile& file) {
  const NpyHeader header = read_npy_header(file);
  const std::vector<std::uint64_t>& shape = header.shape;
  const bool is_vector = shape.size() == 1 || (shape.size() == 2 && shape[1] == 1);
  if (!header.type.read_as() || !is_vector || shape[0] == 0 || shape[0] > limits::kWords) {
    fail_at(file, kWholeFile,
            "its type is {} and its shape {}; save a vector of real numbers, one for each row",
            excerpt(header.type_text), excerpt(header.shape_text));
  }
  const std::size_t width = header.type.width;
  const std::string_view bytes = file.peek(shape[0] * width);
  if (bytes.size() < shape[0] * width) fail_as_cut_short(file);
  Scores scores;
  scores.values.reserve(shape[0]);
  for (std::size_t row = 0; row < shape[0]; ++row) {
    if (std::isfinite(scores.values.emplace_back(stored_score(header.type, &bytes[row * width]))))
      continue;
    fail_at(file, kWholeFile, "row {} (counting from 0) is NaN or infinity; give a finite score",
            row);
  }
  file.skip(bytes.size());
  check_npy_ends(file);
  return scores;
}

double written_score(const TableReader& reader, std::string_view cell, std::uint64_t line) {
  const bool decimal_comma = reader.layout().decimal_comma;
  const std::optional<double> score = parse_real(cell, decimal_comma);
  if (score && std::isfinite(*score)) return *score;
  fail_at(reader.file(), line, "the score {} is {}; mend the line", excerpt(cell),
          score ? "NaN, infinity or too large"
          : parse_real(cell, !decimal_comma)
              ? "not plainly a number, as its mark may part thousands"
              : "not a number");
}

Scores read_scores_by_row(TableReader& reader) {
  Scores scores;
  Row cells;
  for (auto lines = reader.next_rows(); !lines.empty(); lines = reader.next_rows()) {
    for (const Line& line : lines) {
      reader.split(line, cells);
      scores.values.push_back(written_score(reader, cells[reader.layout().values[0]], line.number));
    }
  }
  return scores;
}

Scores read_scores_by_word(TableReader& reader, const Execution& execution) {
  const auto bits_of = [&](const TableCell& cell) {
    return std::bit_cast<std::uint64_t>(written_score(reader, cell.value, cell.line));
  };
  const auto must_agree = [&](std::uint64_t& kept, std::uint64_t bits, const TableCell& cell) {
    if (bits == kept) return;
    fail_at(reader.file(), cell.line,
            "{} has another score on an earlier line; keep one, or give {} to take the scores in "
            "the order of the rows",
            excerpt(cell.word),
            option::kScoresColumns.set_to(fmt::format(",{}", reader.layout().values[0] + 1)));
  };
  WordTable table = read_word_table(reader, bits_of, must_agree, execution);
  Scores scores = {{}, std::move(table.words)};
  for (const std::uint64_t bits : table.values)
    scores.values.push_back(std::bit_cast<double>(bits));
  return scores;
}

}  // namespace

Scores parse_scores(InputFile& file, const ScoresFileOptions& options, const Execution& execution) {
  if (file.peek(kNpySignature.size()) == kNpySignature) {
    if (options.columns.empty() || options.shared_columns) return read_npy_scores(file);
    fail_at(file, kWholeFile, "it is no table, and is read whole; leave out {}",
            option::kScoresColumns.name());
  }
  TableReader reader(
      file,
      {.role = Role::kScore, .columns = options.columns, .shared_columns = options.shared_columns},
      execution);
  Scores scores;
  if (!reader.layout().values.empty()) {
    scores = reader.layout().word == kNoColumn ? read_scores_by_row(reader)
                                               : read_scores_by_word(reader, execution);
  }
  if (scores.values.empty())
    fail_at(file, kWholeFile, "it holds no scores; each line needs one, alone or after its word");
  return scores;
}

Scores read_scores(const std::filesystem::path& path, const ScoresFileOptions& options,
                   const Execution& execution) {
  InputFile file(path, execution);
  return parse_scores(file, options, execution);
}

}  // namespace divgroup
