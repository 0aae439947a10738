#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "divgroup/limits.hpp"
#include "io/matrices/vector_formats.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/npy_header.hpp"
#include "support/memory.hpp"
#include "support/options.hpp"
#include "support/text.hpp"

// Matrices whose values lie end to end, as in .npy and .fvecs files.
namespace divgroup {
namespace {

constexpr std::size_t kBatchBytes = 1 << 21;

/// Copies rows from `first` on, until `rows` is full, out of a matrix stored column by column.
void gather_rows(std::string_view columns, const Shape& shape, std::size_t width, std::size_t first,
                 std::span<char> rows) {
  const std::size_t row_bytes = shape.dimensions * width;
  for (std::size_t column = 0; column < shape.dimensions; ++column) {
    const char* from = columns.data() + (column * shape.rows + first) * width;
    for (std::size_t to = column * width; to < rows.size(); to += row_bytes, from += width) {
      std::memcpy(&rows[to], from, width);
    }
  }
}

/// Turns stored values into StoredNumber::read_as() in place. Integers grow, so they go backwards.
void convert_values(char* bytes, std::size_t values, StoredNumber type) {
  for (std::size_t at = values; (type.is_integer() || type.big_endian) && at-- > 0;) {
    char* stored = bytes + at * type.width;
    if (type.is_integer()) {
      const std::uint64_t bits = type.integer(stored);
      const double value = type.kind == 'i' ? static_cast<double>(static_cast<std::int64_t>(bits))
                                            : static_cast<double>(bits);
      std::memcpy(bytes + at * sizeof value, &value, sizeof value);
    } else {
      std::reverse(stored, stored + type.width);
    }
  }
}

std::uint32_t leading_length(std::string_view bytes) {
  std::uint32_t length = 0;
  bytes.copy(reinterpret_cast<char*>(&length), sizeof length);
  return length;
}

/// Leaves the values that come next in the file where they are, if it can be mapped.
bool map_dense(InputFile& file, const Shape& shape, NumberType type, GatheredRows& gathered) {
  std::unique_ptr<MappedFile> mapped = gathered.map(file);
  if (!mapped) return false;
  const std::uint64_t start = file.position();
  if (!file.seek_past(shape.rows * shape.dimensions * size_of(type))) fail_as_cut_short(file);
  const MatrixView rows = {.data = mapped->bytes().data() + start,
                           .type = type,
                           .rows = shape.rows,
                           .columns = shape.dimensions,
                           .row_stride = static_cast<std::ptrdiff_t>(shape.dimensions)};
  gathered.add(file, std::move(mapped), rows);
  return true;
}

/// The same for a whole .fvecs file. One that is damaged is left to the reader that copies.
bool map_fvecs(InputFile& file, std::size_t length, GatheredRows& gathered,
               const Execution& execution) {
  const std::size_t row_bytes = (length + 1) * sizeof(float);
  std::unique_ptr<MappedFile> mapped = gathered.map(file);
  if (!mapped || mapped->bytes().size() % row_bytes != 0) return false;
  const std::string_view bytes = mapped->bytes();
  const std::size_t rows = bytes.size() / row_bytes;
  for (std::size_t row = 0; row < rows; ++row) {
    if (row % 1024 == 0) report_progress(execution, kReadingVectors, row, rows);
    if (leading_length(bytes.substr(row * row_bytes)) == length) continue;
    mapped->check();
    return false;
  }
  gathered.add(file, std::move(mapped),
               {.data = bytes.data() + sizeof(float),
                .rows = rows,
                .columns = length,
                .row_stride = static_cast<std::ptrdiff_t>(length + 1)});
  return true;
}

}  // namespace

void read_dense(InputFile& file, const Shape& shape, StoredNumber type, bool by_column,
                GatheredRows& gathered, const Execution& execution) {
  if (shape.rows == 0 && gathered.has_shards()) return;
  check_shape(file, shape, type.width);
  const bool is_plain = !type.is_integer() && !type.big_endian && !by_column;
  if (is_plain && map_dense(file, shape, *type.read_as(), gathered)) return;

  const std::size_t row_bytes = shape.dimensions * type.width;
  if (by_column && file.size()) {
    check_memory_for_rows("a copy from Fortran order of", shape.rows,
                          row_bytes + 4 * shape.dimensions,
                          "save numpy.ascontiguousarray() of them, which is read in place");
  }
  // In Fortran order no row is whole before the last column has been read.
  const std::string_view columns = file.peek(by_column ? shape.rows * row_bytes : 0);
  if (by_column && columns.size() < shape.rows * row_bytes) fail_as_cut_short(file);
  file.skip(columns.size());

  VectorCollector collector(file, shape, *type.read_as(), gathered, execution);
  const std::size_t batch = kBatchBytes / (shape.dimensions * size_of(*type.read_as()));
  for (std::size_t first = 0; first < shape.rows; first += batch) {
    report_progress(execution, kReadingVectors, first, shape.rows);
    const std::size_t rows = std::min(shape.rows - first, batch);
    const std::span<char> values(collector.room(rows), rows * row_bytes);
    if (by_column) {
      gather_rows(columns, shape, type.width, first, values);
    } else if (file.read(values.data(), values.size()) < values.size()) {
      fail_as_cut_short(file);
    }
    convert_values(values.data(), rows * shape.dimensions, type);
    collector.add(rows);
  }
  collector.finish();
}

void read_npy(InputFile& file, GatheredRows& gathered, const Execution& execution) {
  const NpyHeader header = read_npy_header(file);
  if (!header.type.read_as()) {
    fail_at(file, kWholeFile,
            "its type is {}, which is no real number; convert it with astype('float32')",
            excerpt(header.type_text));
  }
  // numpy.array([]) has one axis.
  if (gathered.has_shards() && header.shape == std::vector<std::uint64_t>{0})
    return check_npy_ends(file);
  if (header.shape.size() != 2) {
    fail_at(file, kWholeFile, "its shape is {}; save a matrix with one row a word",
            excerpt(header.shape_text));
  }
  read_dense(file, {header.shape[0], header.shape[1]}, header.type, header.fortran_order, gathered,
             execution);
  check_npy_ends(file);
}

bool starts_as_fvecs(std::string_view head) {
  const std::size_t length = leading_length(head);
  const std::size_t row_bytes = (length + 1) * sizeof(float);
  if (length == 0 || length > limits::kDimensions || head.size() < row_bytes) return false;
  // The small whole numbers of an .ivecs file would be subnormal floats.
  for (std::size_t at = sizeof(float); at < row_bytes; at += sizeof(float)) {
    if (std::fpclassify(float_from_bits(leading_length(head.substr(at)))) == FP_SUBNORMAL)
      return false;
  }
  return head.size() == row_bytes || leading_length(head.substr(row_bytes)) == length;
}

void read_fvecs(InputFile& file, GatheredRows& gathered, const Execution& execution) {
  const std::size_t length = leading_length(file.peek(sizeof(float)));
  check_shape(file, {1, length}, sizeof(float));
  if (map_fvecs(file, length, gathered, execution)) return;
  const std::size_t row_bytes = (length + 1) * sizeof(float);
  VectorCollector collector(file, {file.size().value_or(0) / row_bytes, length},
                            NumberType::kFloat32, gathered, execution);
  for (std::string_view block; !(block = file.peek(kBatchBytes / row_bytes * row_bytes)).empty();) {
    report_progress(execution, kReadingVectors, file.stored_bytes_read(), file.stored_bytes());
    char* values = collector.room(block.size() / row_bytes);
    for (std::size_t at = 0; at < block.size(); at += row_bytes) {
      if (block.size() < at + row_bytes || leading_length(block.substr(at)) != length) {
        fail_at(file, kWholeFile,
                "read as .fvecs, row {} (counting from 0) does not have the first one's {} values; "
                "get a whole copy",
                collector.rows() + at / row_bytes, length);
      }
      values += block.copy(values, row_bytes - sizeof(float), at + sizeof(float));
    }
    collector.add(block.size() / row_bytes);
    file.skip(block.size());
  }
  collector.finish();
}

void fail_to_choose(const InputFile& file, std::span<const std::string> names,
                    const std::string& wanted) {
  constexpr std::size_t kMostListed = 20;
  if (names.empty()) {
    fail_at(file, kWholeFile,
            "it holds no matrix of numbers; save one with a row for each word, with numpy.save()");
  }
  std::vector<std::string> listed;
  for (const std::string& name : names.first(std::min(names.size(), kMostListed)))
    listed.push_back(excerpt(name));
  if (names.size() > kMostListed)
    listed.push_back(fmt::format("and {} more", names.size() - kMostListed));
  const bool plain = std::ranges::all_of(names[0], [](char byte) {
    return is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') ||
           contains("._/", byte);
  });
  fail_at(file, kWholeFile, "{}: {}; choose one, as with {}",
          wanted.empty() ? "it holds several matrices"
                         : fmt::format("{} is none of its matrices", excerpt(wanted)),
          fmt::join(listed, ", "), option::kMatrix.set_to(plain ? names[0] : "NAME"));
}

}  // namespace divgroup
