#include <algorithm>
#include <charconv>
#include <optional>

#include "io/matrices/vector_formats.hpp"
#include "io/readers.hpp"
#include "io/stream/line_reader.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/signatures.hpp"
#include "io/tables/survey.hpp"
#include "io/tables/table_row.hpp"
#include "support/options.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

std::string_view first_line(std::string_view text) {
  text = trim_front(text);
  return text.substr(0, text.find_first_of("\r\n"));
}

/// What follows the first line that is not blank.
std::string_view after_first_line(std::string_view text) {
  return trim_front(text).substr(first_line(text).size());
}

/// word2vec's first line: the number of rows and of dimensions.
std::optional<Shape> parse_header(std::string_view line) {
  line = trim(line);
  Shape shape = {UINT64_MAX, UINT64_MAX};  // from_chars leaves a size so if its digits do not fit
  for (std::uint64_t* size : {&shape.rows, &shape.dimensions}) {
    const std::string_view field = take_first_field(line);
    if (field.empty() || !std::ranges::all_of(field, is_digit)) return std::nullopt;
    std::from_chars(field.data(), field.data() + field.size(), *size);
  }
  return line.empty() ? std::optional(shape) : std::nullopt;
}

bool is_value(std::string_view cell) { return holds_numbers(cell, Role::kVector); }

/// Text and binary share their header. Floats do not spell numbers, and are seldom all printable.
bool is_binary(std::string_view body, const Shape& header) {
  const std::size_t dimensions = std::min(header.dimensions, limits::kDimensions);
  Row cells;
  split_cells(first_line(body), ' ', cells);
  const std::size_t last = std::min<std::size_t>(dimensions, 2);
  if (cells.size() > last && std::ranges::all_of(std::span(cells).last(last), is_value))
    return false;
  body = trim_front(body);
  const std::string_view vector =
      body.substr(std::min(body.find(' '), body.size()), 1 + dimensions * sizeof(float));
  return std::ranges::any_of(
      vector, [](char byte) { return is_control(byte) || static_cast<unsigned char>(byte) > '~'; });
}

/// These would pass for vectors of one dimension.
bool is_word_list(std::string_view line) {
  return line == "<unk>\t0" || line == "<pad>\t0" || line == "</s>: 0";
}

/// A first line of two whole numbers is word2vec's header, unless it is a row like the next.
std::optional<Shape> find_shape(const InputFile& file, std::string_view head,
                                VectorsFormat format) {
  using enum VectorsFormat;
  if (format == kGlove || format == kMatrix) return std::nullopt;
  const std::optional<Shape> header = parse_header(first_line(head));
  if (!header && format != kAuto) {
    fail_at(file, 1, "{} is not a `rows dimensions` header; for text without one, give {}",
            excerpt(first_line(head)), option::kVectorsFormat.choosing("VectorsFormat", "glove"));
  }
  if (!header || format != kAuto) return header;
  const std::string_view second = first_line(after_first_line(head));
  Row cells;
  split_cells(second, ' ', cells);
  if (cells.size() != 2 || !std::ranges::all_of(cells, is_value)) return header;
  if (header->dimensions == 0 || header->dimensions > 2 || header->rows == 0) return std::nullopt;
  if (!parse_header(second) && std::cmp_equal(std::ranges::count(trim(head), '\n'), header->rows))
    return header;
  fail_at(file, 1, "{} may be a row or a `rows dimensions` header; give {} or {}",
          excerpt(first_line(head)), option::kVectorsFormat.choosing("VectorsFormat", "matrix"),
          option::kVectorsFormat.choosing("VectorsFormat", "word2vec"));
}

/// A Python string that no name can break out of.
std::string python_string(std::string_view text) {
  std::string literal = "\"";
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    if (code < 0) {
      literal += fmt::format("\\udc{:02x}", static_cast<unsigned char>(text.front()));
    } else if (code < ' ' || code > '~' || code == '"' || code == '\\') {
      literal += fmt::format("\\U{:08x}", code);
    } else {
      literal += text.front();
    }
    text.remove_prefix(length);
  }
  return literal + '"';
}

[[noreturn]] void refuse_parquet(const std::string& name, std::string_view what) {
  throw InputError(
      fmt::format("{}: it is {}; read it from Python, with the names of its own columns:\n"
                  "  import divgroup\n"
                  "  vectors = divgroup.Vectors.load({}, columns=(\"id\", \"embedding\"))",
                  name, what, python_string(name)));
}

/// Any other folder fails as it is read.
void refuse_parquet_folder(const std::filesystem::path& path) {
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator at(path, error), end; !error && at != end;
       at.increment(error)) {
    if (at->path().extension() == ".parquet") refuse_parquet(path, "a folder of Parquet tables");
    if (at.depth() == 3) at.disable_recursion_pending();
  }
}

/// The formats that show in their first bytes. Text and word2vec's binary form stay kAuto.
VectorsFormat format_by_signature(InputFile& file) {
  using enum VectorsFormat;
  if (file.peek(kNpySignature.size()) == kNpySignature) return kNpy;
  std::string_view head = file.peek(kLineBytes);
  if (head.starts_with("PK\x03\x04")) return kNpz;
  if (starts_as_safetensors(head)) return kSafetensors;
  if (starts_as_fvecs(head) || file.name().ends_with(".fvecs")) return kFvecs;
  if (head.starts_with("PAR1\x15")) refuse_parquet(file.name(), "a Parquet table");
  if (head.starts_with(kByteOrderMark)) head.remove_prefix(kByteOrderMark.size());
  head = trim_front(head);
  if (head.starts_with('[')) head = trim_front(head.substr(1));  // refused with its remedy
  return head.starts_with('{') && trim_front(head.substr(1)).starts_with('"') && contains(head, ':')
             ? kJsonLines
             : kAuto;
}

/// The words are empty if the file does not name its rows.
WordList parse_any_format(InputFile& file, const VectorsFileOptions& options,
                          GatheredRows& gathered, const Execution& execution) {
  using enum VectorsFormat;
  const VectorsFormat format = options.format == kAuto ? format_by_signature(file) : options.format;
  if (!options.matrix.empty() && format != kNpz && format != kSafetensors) {
    fail_at(file, kWholeFile, "it is no .npz or safetensors file; leave out {}",
            option::kMatrix.name());
  }
  const auto whole = [&]() -> InputFile& {
    if (options.columns.empty() || options.shared_columns) return file;
    fail_at(file, kWholeFile, "it is no table, and is read whole; leave out {}",
            option::kVectorsColumns.name());
  };
  if (format == kNpy) read_npy(whole(), gathered, execution);
  if (format == kNpz) read_npz(whole(), options.matrix, gathered, execution);
  if (format == kSafetensors) read_safetensors(whole(), options.matrix, gathered, execution);
  if (format == kFvecs) read_fvecs(whole(), gathered, execution);
  if (format == kNpy || format == kNpz || format == kSafetensors || format == kFvecs) return {};
  if (format == kJsonLines) return read_json_vectors(file, options, gathered, execution);

  std::string_view head = file.peek(kLineBytes);
  if (head.starts_with(kByteOrderMark)) head.remove_prefix(kByteOrderMark.size());
  if (format == kAuto && is_word_list(first_line(head))) {
    fail_at(
        file, kWholeFile,
        "it is a SentencePiece or Marian vocabulary, with a score or an id for each word; train "
        "vectors on the corpus, with fastText for one");
  }
  const std::optional<Shape> header = find_shape(file, head, format);
  if (format == kBinary ||
      (format == kAuto && header && is_binary(after_first_line(head), *header))) {
    return read_binary_vectors(whole(), *header, gathered, execution);
  }
  return read_text_vectors(file, header, options, gathered, execution);
}

/// A shard of text may be an empty file. One of a format with a header was not written to its end.
bool is_empty_shard(InputFile& file) {
  if (!file.peek(1).empty()) return false;
  for (const std::string_view suffix : {".npy", ".npz", ".safetensors"}) {
    if (std::filesystem::path(file.name()).filename().string().find(suffix) != std::string::npos)
      fail_at(file, kWholeFile, "it is empty, without even a header; get a whole copy");
  }
  return true;
}

/// The words that shards give their own rows.
class ShardWords {
 public:
  /// The shard must have rows.
  void add(const InputFile& file, const WordList& words) {
    (words.empty() ? bare_ : named_) = file.name();
    only_numbered_ = only_numbered_ && words == WordList::numerals(words.size());
    if (!only_numbered_ && !bare_.empty()) {
      throw InputError(
          fmt::format("{}: it names its rows, but {} does not; give shards that all do, or none",
                      named_, bare_));
    }
    for (std::size_t row = 0; row < words.size(); ++row) all_.push_back(words[row]);
  }

  /// Empty if each shard's are none, or an index that starts again at 0.
  WordList take() { return only_numbered_ ? WordList() : std::move(all_); }

 private:
  WordList all_;
  bool only_numbered_ = true;
  std::string named_;
  std::string bare_;
};

/// Names the rows of `source` by the `words` file, or else by their own words or their numbers.
WordVectors with_names(WordVectors table, const std::string& source, InputFile* words,
                       const Execution& execution) {
  const std::size_t rows = table.vectors.size();
  if (words == nullptr) {
    if (table.words.empty()) table.words = WordList::numerals(rows);
    return table;
  }
  // A table's index only numbers its rows.
  if (!table.words.empty() && table.words != WordList::numerals(rows)) {
    throw InputError(
        fmt::format("{}: it names its own words; leave out {}", source, option::kWords.name()));
  }
  table.words = read_row_names(*words, rows, execution);
  if (table.words.size() != rows) {
    throw InputError(fmt::format("{}: it has {} rows, but {} has {} words; {}", source, rows,
                                 words->name(), table.words.size(),
                                 table.words.size() == table.vectors.dimensions()
                                     ? "save the matrix transposed"
                                     : "give one word a line for each row"));
  }
  return table;
}

}  // namespace

WordVectors parse_vectors(InputFile& file, InputFile* words, const VectorsFileOptions& options,
                          const Execution& execution) {
  GatheredRows gathered(1, options.in_place, execution);
  WordList own = parse_any_format(file, options, gathered, execution);
  return with_names({std::move(own), gathered.finish()}, file.name(), words, execution);
}

WordVectors read_vectors(const std::filesystem::path& path, const VectorsFileOptions& options,
                         const Execution& execution) {
  refuse_parquet_folder(path);
  InputFile file(path, execution);
  std::optional<InputFile> words;
  if (!options.words.empty()) words.emplace(options.words, execution);
  return parse_vectors(file, words ? &*words : nullptr, options, execution);
}

WordVectors read_vectors(std::span<const std::filesystem::path> paths,
                         const VectorsFileOptions& options, const Execution& execution) {
  if (paths.empty()) throw InputError("there are no files of vectors; give at least one");
  if (paths.size() == 1) return read_vectors(paths[0], options, execution);
  std::optional<InputFile> words;
  if (!options.words.empty()) words.emplace(options.words, execution);
  GatheredRows gathered(paths.size(), options.in_place, execution);
  ShardWords own;
  for (std::size_t at = 0; at < paths.size(); ++at) {
    report_progress(execution, kReadingVectors, at, paths.size());
    refuse_parquet_folder(paths[at]);
    InputFile file(paths[at], execution);
    if (is_empty_shard(file)) continue;
    const std::size_t before = gathered.size();
    const WordList named = parse_any_format(file, options, gathered, execution);
    if (gathered.size() > before) own.add(file, named);
  }
  const std::string source =
      fmt::format("the matrix in {} shards from {}", paths.size(), input_name(paths[0]));
  if (gathered.size() == 0) throw InputError(source + ": it has no rows; give shards with some");
  return with_names({own.take(), gathered.finish()}, source, words ? &*words : nullptr, execution);
}

}  // namespace divgroup
