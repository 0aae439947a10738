#include <algorithm>
#include <charconv>
#include <optional>

#include "io/matrices/vector_formats.hpp"
#include "io/matrices/vector_row.hpp"
#include "io/readers.hpp"
#include "io/stream/line_reader.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/signatures.hpp"
#include "io/stream/text.hpp"
#include "support/options.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kHeaderBytes = 4096;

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

/// Text and binary share their header. Floats do not spell numbers, and are seldom all printable.
bool is_binary(std::string_view body, const Shape& header) {
  const std::size_t dimensions = std::min(header.dimensions, limits::kDimensions);
  if (count_trailing_numbers(first_line(body), ' ') >= std::min<std::size_t>(dimensions, 2))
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

WordVectors parse_any_format(InputFile& file, InputFile* words, VectorsFormat format,
                             const Execution& execution) {
  using enum VectorsFormat;
  if (format == kNpy || (format == kAuto && file.peek(kNpySignature.size()) == kNpySignature)) {
    return read_npy_vectors(file, words, execution);
  }

  // The zero bytes of binary floats could pass for UTF-16, which a readable header rules out.
  if (!parse_header(first_line(file.peek(kHeaderBytes)))) begin_text(file);
  const std::string_view head = file.peek(kLineBytes);
  if (format == kAuto && is_word_list(first_line(head))) {
    fail_at(
        file, kWholeFile,
        "it is a SentencePiece or Marian vocabulary, with a score or an id for each word; train "
        "vectors on the corpus, with fastText for one");
  }
  const std::optional<Shape> header =
      format == kGlove ? std::nullopt : parse_header(first_line(head));
  if (!header && (format == kWord2vec || format == kBinary)) {
    fail_at(file, 1, "{} is not a `rows dimensions` header; for text without one, give {}",
            excerpt(first_line(head)), option::kVectorsFormat.choosing("VectorsFormat", "glove"));
  }
  if (format == kBinary ||
      (format == kAuto && header && is_binary(after_first_line(head), *header))) {
    if (words != nullptr) fail_as_named(file);
    return read_binary_vectors(file, *header, execution);
  }
  return read_text_vectors(file, header, format == kAuto, words, execution);
}

}  // namespace

void fail_as_named(const InputFile& file) {
  fail_at(file, kWholeFile, "it names its own words; leave out {}", option::kWords.name());
}

WordVectors parse_vectors(InputFile& file, InputFile* words, VectorsFormat format,
                          const Execution& execution) {
  WordVectors table = parse_any_format(file, words, format, execution);
  if (table.vectors.dimensions() == 1) {
    warn(execution,
         message_at(file, kWholeFile,
                    "its vectors have one dimension; if they are counts, read them with {}",
                    in_terms("read_counts()", "--counts", "Vocabulary.load")));
  }
  return table;
}

WordVectors read_vectors(const std::filesystem::path& path, const VectorsFileOptions& options,
                         const Execution& execution) {
  InputFile file(path, execution);
  std::optional<InputFile> words;
  if (!options.words.empty()) words.emplace(options.words, execution);
  return parse_vectors(file, words ? &*words : nullptr, options.format, execution);
}

}  // namespace divgroup
