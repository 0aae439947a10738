#include <algorithm>
#include <charconv>
#include <cstring>
#include <string>
#include <vector>

#include "io/bare_matrix.hpp"
#include "io/messages.hpp"
#include "io/signatures.hpp"
#include "io/text.hpp"
#include "io/vector_formats.hpp"

// NumPy's .npy format: a signature, a version, the header's length, the header, which is a Python
// dictionary such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), }, and the values.
namespace divgroup {
namespace {

constexpr std::size_t kMostHeaderBytes = 1 << 16;

struct NpyHeader {
  Shape shape;
  NumberType type = NumberType::kFloat32;
  bool big_endian = false;
  bool fortran_order = false;
};

[[noreturn]] void fail_as_damaged(const InputFile& file, std::string_view fault) {
  fail_at(file, kWholeFile, "{}; get a whole copy, or save it again with numpy.save()", fault);
}

std::string read_dictionary(InputFile& file) {
  const std::string_view start = file.peek(12);
  if (start.size() < 12 || !start.starts_with(kNpySignature)) {
    fail_as_damaged(file, "it does not start as a .npy file does");
  }
  const char version = start[6];
  if (version < 1 || version > 3) fail_as_damaged(file, "its .npy version is not 1, 2 or 3");
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::size_t length = 0;
  for (std::size_t at = 0; at < length_bytes; ++at) {
    length |= std::size_t{static_cast<unsigned char>(start[8 + at])} << (8 * at);
  }
  file.skip(8 + length_bytes);
  std::string dictionary(file.peek(std::min(length, kMostHeaderBytes)));
  if (dictionary.size() < length) fail_as_damaged(file, "its header is cut short or too long");
  file.skip(length);
  std::ranges::replace(dictionary, '"', '\'');
  return dictionary;
}

/// The dictionary from the value of `key` on.
std::string_view value_of(const InputFile& file, std::string_view dictionary,
                          std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos)
    fail_as_damaged(file, fmt::format("its header has no {}", key));
  return trim_front(dictionary.substr(colon + 1));
}

Shape parse_shape(const InputFile& file, std::string_view text) {
  text = text.substr(0, text.find(')') + 1);
  std::vector<std::uint64_t> sizes;
  const char* end = text.data() + text.size();
  for (const char* at = text.data(); (at = std::find_if(at, end, is_digit)) != end;) {
    at = std::from_chars(at, end, sizes.emplace_back(UINT64_MAX)).ptr;
  }
  if (sizes.size() != 2 || contains(text, '-')) {
    fail_at(file, kWholeFile, "its shape is {}; save a matrix with one row a word", excerpt(text));
  }
  return {sizes[0], sizes[1]};
}

NpyHeader read_header(InputFile& file) {
  const std::string dictionary = read_dictionary(file);
  const std::string_view descr = value_of(file, dictionary, "'descr'");
  const std::string_view type = descr.substr(std::min<std::size_t>(2, descr.size()), 3);
  if ((type != "f2'" && type != "f4'" && type != "f8'") || !contains("<>=", descr[1])) {
    fail_at(file, kWholeFile,
            "its type is {}, not float16, float32 or float64; convert it with astype('float32')",
            excerpt(descr.substr(0, descr.find(','))));
  }
  const std::string_view order = value_of(file, dictionary, "'fortran_order'");
  if (!order.starts_with("True") && !order.starts_with("False")) {
    fail_as_damaged(file, "its 'fortran_order' is neither True nor False");
  }
  NpyHeader header = {.shape = parse_shape(file, value_of(file, dictionary, "'shape'")),
                      .big_endian = descr[1] == '>',
                      .fortran_order = order.starts_with("True")};
  if (type == "f2'") header.type = NumberType::kFloat16;
  if (type == "f8'") header.type = NumberType::kFloat64;
  return header;
}

/// Copies rows from `first` on, until `rows` is full, out of a matrix stored column by column.
void gather_rows(std::string_view columns, const NpyHeader& header, std::size_t first,
                 std::span<char> rows) {
  const std::size_t width = size_of(header.type);
  const std::size_t row_bytes = header.shape.dimensions * width;
  for (std::size_t column = 0; column < header.shape.dimensions; ++column) {
    const char* from = columns.data() + (column * header.shape.rows + first) * width;
    for (std::size_t to = column * width; to < rows.size(); to += row_bytes, from += width) {
      std::memcpy(&rows[to], from, width);
    }
  }
}

}  // namespace

WordVectors read_npy_vectors(InputFile& file, InputFile* words, const Execution& execution) {
  const NpyHeader header = read_header(file);
  const Shape& shape = header.shape;
  const std::size_t width = size_of(header.type);
  check_shape(file, shape, width);
  const BareMatrix matrix(file, shape, words, execution);

  constexpr std::string_view kCutShort = "it holds fewer values than its header says";
  const std::size_t row_bytes = shape.dimensions * width;
  // In Fortran order no row is whole before the last column has been read.
  const std::string_view columns = file.peek(header.fortran_order ? shape.rows * row_bytes : 0);
  if (header.fortran_order && columns.size() < shape.rows * row_bytes)
    fail_as_damaged(file, kCutShort);
  file.skip(columns.size());

  WordVectors table = matrix.read(header.type, [&](std::size_t first, std::span<char> values) {
    if (header.fortran_order) {
      gather_rows(columns, header, first, values);
    } else if (file.read(values.data(), values.size()) < values.size()) {
      fail_as_damaged(file, kCutShort);
    }
    for (std::size_t at = 0; header.big_endian && at < values.size(); at += width) {
      std::reverse(values.data() + at, values.data() + at + width);
    }
  });
  if (!file.peek(1).empty()) fail_as_damaged(file, "it holds more values than its header says");
  return table;
}

}  // namespace divgroup
