#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <future>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "divgroup/execution.hpp"
#include "divgroup/vectors.hpp"
#include "io/stream/input_file.hpp"
#include "io/stream/messages.hpp"
#include "support/large_vector.hpp"
#include "vectors/normalise.hpp"
#include "vocabulary/word_index.hpp"

namespace divgroup {

inline constexpr std::string_view kReadingVectors = "reading vectors";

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
                  const Execution& execution);

  /// Room for the values of the next rows, end to end. It is aligned for any number type.
  char* room(std::size_t rows);

  /// Adds a row for each word that is not empty from the room(). They are normalised while the
  /// caller reads on.
  void add(std::span<const std::string_view> words);

  /// The rows added so far, repeated words included.
  [[nodiscard]] std::uint64_t rows() const { return rows_; }

  WordVectors finish();

 private:
  void append(std::string_view values);
  void wait_for_append();

  const InputFile& file_;
  NumberType type_;
  std::size_t row_bytes_;
  const Execution& execution_;
  WordVectors result_;
  WordIndex index_;
  std::uint64_t rows_ = 0;
  std::uint64_t repeats_ = 0;
  std::string first_repeat_;
  BlankWords blank_words_;

  /// Growing the result would hold two copies of it at once. So, unless the file's size vouches for
  /// its header, rows wait here until their number is known.
  bool reserved_;
  std::deque<std::string> slabs_;

  LargeVector<char> filling_;
  LargeVector<char> appending_;
  std::future<void> append_;  // last, because it must end before the others do
};

}  // namespace divgroup
