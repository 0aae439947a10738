#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/values.hpp"
#include "divgroup/words.hpp"

namespace divgroup {

enum class NumberType { kFloat16, kBfloat16, kFloat32, kFloat64 };

/// A matrix in the caller's memory, one row a word, in any layout.
struct MatrixView {
  const void* data = nullptr;  ///< The element at row 0, column 0.
  NumberType type = NumberType::kFloat32;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::ptrdiff_t row_stride = 0;     ///< In elements. It may be negative or zero.
  std::ptrdiff_t column_stride = 1;  ///< In elements. It may be negative or zero.
};

/// A matrix in a GPU's memory. Its elements must be aligned to their size.
struct DeviceMatrix {
  MatrixView view;

  /// The cudaStream_t after whose queued work the matrix is ready; null is CUDA's legacy default
  /// stream. A call has finished reading the matrix when it returns.
  void* stream = nullptr;
};

/// One of the matrices that lie end to end in Vectors::in_place().
struct MatrixShard {
  MatrixView view;
  std::string name = {};      ///< What errors call it, such as its file's name.
  std::size_t first_row = 0;  ///< The number that they give its first row, if it has a name.
};

/// Owns rows that Vectors read in place.
class DIVGROUP_API RowKeeper {
 public:
  RowKeeper() = default;
  RowKeeper(const RowKeeper&) = delete;
  RowKeeper& operator=(const RowKeeper&) = delete;
  virtual ~RowKeeper() = default;

  /// Throws an Error if the rows have changed, as a file's may. A call asks before it returns.
  virtual void check() const {}
};

struct Directions;
struct RowsInPlace;

/// Word vectors, held as a length and a direction: the unit vector rounded to 30 fractional bits.
/// The similarity of two words is the 64-bit dot product of their directions. No order of summation
/// changes an integer, so every device agrees on it. A zero row counts as a missing vector,
/// except under Metric::kEuclidean. Rows that all lie close together, far from zero, are held a
/// second time as seen from the first row, so that their distances keep their precision.
class DIVGROUP_API Vectors {
 public:
  static constexpr int kFractionBits = 30;

  /// What Euclidean distances need besides. It is only for storing, and giving to restore().
  struct Detail {
    std::vector<double> origin;  ///< Empty if rows are measured from zero.
    std::vector<std::int32_t>
        directions;               ///< From `origin`, with stride() values a row; none in place.
    std::vector<double> lengths;  ///< From `origin`.

    std::vector<std::uint64_t> signatures;  ///< For each row. Equal rows have equal ones.
    bool whole = true;                      ///< Whether every value is a whole number.
    bool float32 = true;                    ///< Whether float32 holds every value.
  };

  Vectors();
  Vectors(const Vectors& other);
  Vectors(Vectors&& other) noexcept;
  Vectors& operator=(const Vectors& other);
  Vectors& operator=(Vectors&& other) noexcept;
  ~Vectors();

  /// No rows yet. Throws InputError unless there are 1 to limits::kDimensions dimensions.
  explicit Vectors(std::size_t dimensions);

  /// Copies a matrix, as append() does.
  explicit Vectors(const MatrixView& matrix, const Execution& execution = {});

  /// Copies rows that lie one after another.
  Vectors(std::span<const float> values, std::size_t dimensions, const Execution& execution = {});

  /// Reads the matrices where they lie, end to end, and holds only 16 bytes a row. Every result is
  /// that of a copy. The rows must stay as they are while these vectors, or any that are copied or
  /// selected from them, are in use; all of those hold `keeper`. If a row's values do not lie side
  /// by side, as in a transposed matrix, it makes a copy after all.
  static Vectors in_place(std::span<const MatrixShard> shards,
                          std::shared_ptr<const RowKeeper> keeper = {},
                          const Execution& execution = {});
  static Vectors in_place(const MatrixView& matrix, const Execution& execution = {});

  [[nodiscard]] bool is_in_place() const { return in_place_ != nullptr; }

  /// The same vectors, no longer in place.
  [[nodiscard]] Vectors held(const Execution& execution = {}) const;

  /// RowKeeper::check(), if there is a keeper.
  void check_unchanged() const;

  /// The vectors that had these lengths() and, end to end, these direction()s. Throws InputError if
  /// none could have. Without their detail(), rows are measured from zero.
  static Vectors restore(std::size_t dimensions, std::span<const std::int32_t> directions,
                         std::span<const double> lengths);
  static Vectors restore(std::size_t dimensions, std::span<const std::int32_t> directions,
                         std::span<const double> lengths, Detail detail);

  /// Adds the matrix's rows. Throws InputError, and changes nothing, if its width differs or it
  /// holds NaN or infinity. Vectors in place become held().
  void append(const MatrixView& matrix, const Execution& execution = {});

  /// Makes room for this many rows in all.
  void reserve(std::size_t rows);

  /// The given rows in the given order, with a missing vector for kNoWord.
  [[nodiscard]] Vectors select(std::span<const std::uint32_t> rows,
                               const Execution& execution = {.threads = 1}) const;

  [[nodiscard]] std::size_t size() const { return lengths_.size(); }
  [[nodiscard]] std::size_t dimensions() const { return dimensions_; }
  [[nodiscard]] bool is_missing(std::size_t row) const { return lengths_[row] == 0; }
  [[nodiscard]] std::size_t count_missing() const;
  [[nodiscard]] double length(std::size_t row) const { return lengths_[row]; }

  [[nodiscard]] std::span<const double> lengths() const& { return lengths_; }
  [[nodiscard]] Values<double> lengths() const&& { return Values<double>::copy_of(lengths()); }

  /// Rows lie one after another, padded with zeros to a multiple of four values.
  [[nodiscard]] std::size_t stride() const { return (dimensions_ + 3) / 4 * 4; }

  /// Throws InputError for vectors in place, which hold none.
  [[nodiscard]] std::span<const std::int32_t> direction(std::size_t row) const& {
    if (is_in_place()) refuse_direction();
    return {directions_.data() + row * stride(), dimensions_};
  }
  [[nodiscard]] Values<std::int32_t> direction(std::size_t row) const&& {
    return Values<std::int32_t>::copy_of(direction(row));
  }

  [[nodiscard]] const Detail& detail() const { return detail_; }

  /// Whether the rows are the same.
  bool operator==(const Vectors& other) const;

 private:
  /// Leaves new values unset, so that the threads which fill them are the first to touch them.
  template <class T>
  struct Unset {
    using value_type = T;
    T* allocate(std::size_t size) { return Vectors::allocate(size); }
    void deallocate(T* values, std::size_t size) { Vectors::deallocate(values, size); }
    bool operator==(const Unset&) const = default;

    template <class U>
    void construct(U* at) {
      ::new (static_cast<void*>(at)) U;
    }
  };

  friend Directions directions_of(const Vectors& vectors, bool centred);
  friend Vectors measured_in_place(RowsInPlace rows, std::size_t dimensions,
                                   std::vector<double> lengths, Detail detail);

  /// Measures the rows, and keeps their directions unless these vectors are in place.
  void add(const MatrixShard& shard, const Execution& execution);

  [[noreturn]] static void refuse_direction();
  static std::int32_t* allocate(std::size_t size);
  static void deallocate(std::int32_t* values, std::size_t size);

  std::size_t dimensions_ = 0;
  Detail detail_;
  std::vector<std::int32_t, Unset<std::int32_t>> directions_;
  std::vector<double> lengths_;
  std::shared_ptr<const RowsInPlace> in_place_;
};

/// Vectors with the words that name their rows. A word may repeat, or be empty.
struct WordVectors {
  WordList words;
  Vectors vectors;
};

/// Joins by word: row i of the result belongs to `words[i]`, and is missing if the table lacks it.
/// Throws InputError if the table's rows were only numbered, and most of `words` are not numbers.
DIVGROUP_API Vectors vectors_for(const WordList& words, const WordVectors& table);

/// The join that `group` and `eval` make of vectors whose rows are `row_words`: as vectors_for(),
/// but an InputError if no word has a vector. It is empty if `vectors` serve as they are.
DIVGROUP_API std::optional<Vectors> join_vectors(const WordList& words, const WordList& row_words,
                                                 const Vectors& vectors,
                                                 const Execution& execution = {});

}  // namespace divgroup
