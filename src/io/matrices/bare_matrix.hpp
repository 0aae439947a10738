#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "io/matrices/vector_collector.hpp"

namespace divgroup {

/// A matrix that does not name its rows, with the file of words that does, if there is one.
class BareMatrix {
 public:
  /// Reads the words, and throws InputError unless they match the rows.
  BareMatrix(const InputFile& file, const Shape& shape, InputFile* words,
             const Execution& execution);

  /// `fill(first, values)` gives the rows from `first` on. Without words, rows are numbered.
  [[nodiscard]] WordVectors read(
      NumberType type, const std::function<void(std::size_t, std::span<char>)>& fill) const;

 private:
  const InputFile& file_;
  Shape shape_;
  const Execution& execution_;
  WordList names_;  // empty for a row whose word is blank
};

}  // namespace divgroup
