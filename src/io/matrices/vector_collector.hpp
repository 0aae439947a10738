#pragma once

#include <cstddef>
#include <cstdint>
#include <future>
#include <span>
#include <string_view>

#include "data/normalise.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/vectors.hpp"
#include "io/matrices/gathered_rows.hpp"
#include "io/stream/input_file.hpp"
#include "io/stream/messages.hpp"
#include "support/large_vector.hpp"

namespace divgroup {

/// So many values of a text are parsed at a time.
inline constexpr std::size_t kTextBatchValues = 1 << 18;

/// The size of a table of vectors, as a header states it.
struct Shape {
  std::uint64_t rows = 0;
  std::uint64_t dimensions = 0;
};

/// Refuses a shape that is empty or past the limits, or that the file is too short for when a value
/// takes at least `value_bytes`.
void check_shape(const InputFile& file, const Shape& shape, std::size_t value_bytes);

[[noreturn]] void fail_as_without_vectors(const InputFile& file);

/// Gathers the rows of a vectors file as they are read, in little more memory than the result.
class VectorCollector {
 public:
  /// `shape.rows` is 0 if unknown. Otherwise the shape must have passed check_shape().
  VectorCollector(const InputFile& file, const Shape& shape, NumberType type,
                  GatheredRows& gathered, const Execution& execution);

  /// Room for the values of the next rows, end to end. It is aligned for any number type.
  char* room(std::size_t rows);

  /// Adds rows from the room(), with their words if they have any. They are normalised while the
  /// caller reads on.
  void add(std::size_t rows, std::span<const std::string_view> words = {});

  [[nodiscard]] std::uint64_t rows() const { return rows_; }

  /// Returns the words.
  WordList finish();

 private:
  void make_room();
  void wait_for_append();

  const InputFile& file_;
  Shape shape_;
  NumberType type_;
  std::size_t row_bytes_;
  const Execution& execution_;
  GatheredRows& gathered_;
  Vectors& vectors_;
  WordList words_;
  bool fits_ = false;  // whether the stated size has been checked
  std::uint64_t rows_ = 0;
  std::uint64_t reserved_ = 0;

  LargeVector<char> filling_;
  LargeVector<char> appending_;
  std::future<void> append_;  // last, because it must end before the others do
};

}  // namespace divgroup
