#include <algorithm>
#include <cstring>

#include "io/matrices/bare_matrix.hpp"
#include "io/matrices/npy_header.hpp"
#include "io/matrices/vector_formats.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/text.hpp"

namespace divgroup {
namespace {

NumberType float_type_of(const InputFile& file, const NpyHeader& header) {
  if (header.kind != 'f' || header.width == 1) {
    fail_at(file, kWholeFile,
            "its type is {}, not float16, float32 or float64; convert it with astype('float32')",
            excerpt(header.type_text));
  }
  if (header.width == 2) return NumberType::kFloat16;
  return header.width == 4 ? NumberType::kFloat32 : NumberType::kFloat64;
}

/// Copies rows from `first` on, until `rows` is full, out of a matrix stored column by column.
void gather_rows(std::string_view columns, const NpyHeader& header, std::size_t first,
                 std::span<char> rows) {
  const std::size_t width = header.width;
  const std::size_t row_bytes = header.shape[1] * width;
  for (std::size_t column = 0; column < header.shape[1]; ++column) {
    const char* from = columns.data() + (column * header.shape[0] + first) * width;
    for (std::size_t to = column * width; to < rows.size(); to += row_bytes, from += width) {
      std::memcpy(&rows[to], from, width);
    }
  }
}

}  // namespace

WordVectors read_npy_vectors(InputFile& file, InputFile* words, const Execution& execution) {
  const NpyHeader header = read_npy_header(file);
  const NumberType type = float_type_of(file, header);
  if (header.shape.size() != 2) {
    fail_at(file, kWholeFile, "its shape is {}; save a matrix with one row a word",
            excerpt(header.shape_text));
  }
  const Shape shape = {header.shape[0], header.shape[1]};
  const std::size_t width = header.width;
  check_shape(file, shape, width);
  const BareMatrix matrix(file, shape, words, execution);

  const std::size_t row_bytes = shape.dimensions * width;
  // In Fortran order no row is whole before the last column has been read.
  const std::string_view columns = file.peek(header.fortran_order ? shape.rows * row_bytes : 0);
  if (header.fortran_order && columns.size() < shape.rows * row_bytes) fail_as_cut_short(file);
  file.skip(columns.size());

  WordVectors table = matrix.read(type, [&](std::size_t first, std::span<char> values) {
    if (header.fortran_order) {
      gather_rows(columns, header, first, values);
    } else if (file.read(values.data(), values.size()) < values.size()) {
      fail_as_cut_short(file);
    }
    for (std::size_t at = 0; header.big_endian && at < values.size(); at += width) {
      std::reverse(values.data() + at, values.data() + at + width);
    }
  });
  check_npy_ends(file);
  return table;
}

}  // namespace divgroup
