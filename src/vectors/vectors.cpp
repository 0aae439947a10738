#include "divgroup/vectors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "divgroup/error.hpp"
#include "divgroup/limits.hpp"
#include "support/large_vector.hpp"
#include "support/progress.hpp"
#include "support/thread_team.hpp"
#include "vectors/normalise.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kValuesPerTask = 1 << 15;

template <class Stored, class Convert>
void load_as(const MatrixView& matrix, std::size_t row, Convert convert, double* values) {
  constexpr auto kBytes = static_cast<std::ptrdiff_t>(sizeof(Stored));
  const char* start = static_cast<const char*>(matrix.data) +
                      static_cast<std::ptrdiff_t>(row) * matrix.row_stride * kBytes;
  const auto load = [&](std::ptrdiff_t step) {
    for (std::size_t column = 0; column < matrix.columns; ++column) {
      Stored value;  // copied, because NumPy arrays need not be aligned
      std::memcpy(&value, start + static_cast<std::ptrdiff_t>(column) * step, sizeof value);
      values[column] = convert(value);
    }
  };
  matrix.column_stride == 1 ? load(kBytes) : load(matrix.column_stride * kBytes);
}

void load_row(const MatrixView& matrix, std::size_t row, double* values) {
  const auto widen = [](auto value) { return static_cast<double>(value); };
  const auto half = [](std::uint16_t bits) { return from_float16(bits); };
  const auto brain = [](std::uint16_t bits) { return from_bfloat16(bits); };
  switch (matrix.type) {
    case NumberType::kFloat16:
      return load_as<std::uint16_t>(matrix, row, half, values);
    case NumberType::kBfloat16:
      return load_as<std::uint16_t>(matrix, row, brain, values);
    case NumberType::kFloat32:
      return load_as<float>(matrix, row, widen, values);
    case NumberType::kFloat64:
      return load_as<double>(matrix, row, widen, values);
  }
}

/// Writes the direction of a padded row and returns its length, or NaN if a value is not finite.
double normalise(std::span<double> values, std::int32_t* direction) {
  const RowLength length = length_of(values.size(), [&](std::size_t i) { return values[i]; });
  if (std::isnan(length.scaled)) return length.scaled;
  if (length.exponent != 0) {
    for (double& value : values) value = std::ldexp(value, -length.exponent);
  }
  const double scale = length.scale();
  for (std::size_t i = 0; i < values.size(); ++i) direction[i] = direction_of(values[i], scale);
  return length.length();
}

/// Threads that fill one fresh huge page all wait while the system provides it, which on a virtual
/// machine can take longer than the filling. So as a table grows from `old_end` values to `end`,
/// each thread first touches other pages of the room ahead.
void touch_ahead(std::span<std::int32_t> room, std::size_t old_end, std::size_t end,
                 ThreadTeam& team) {
  constexpr std::size_t kPageValues = kHugePage / sizeof(std::int32_t);
  const auto reached = [&](std::size_t at) {
    return std::min(room.size(), round_up(at, 16 * kPageValues));
  };
  const std::size_t first = reached(old_end);
  team.run_ranges(reached(end) - first, kPageValues,
                  [&](std::size_t at, std::size_t /*end*/, unsigned) { room[first + at] = 0; });
}

void check_rows(std::size_t rows) {
  if (rows > limits::kWords) {
    throw InputError(fmt::format("{} vectors pass the limit of {}", rows, limits::kWords));
  }
}

}  // namespace

void check_matrix_shape(std::size_t rows, std::size_t dimensions) {
  if (dimensions == 0 || dimensions > limits::kDimensions) {
    throw InputError(fmt::format("vectors have {} dimensions; they need 1 to {}", dimensions,
                                 limits::kDimensions));
  }
  check_rows(rows);
}

void check_finite_row(std::size_t row, double length) {
  if (std::isnan(length)) {
    throw InputError(
        fmt::format("row {} (counting from 0) holds NaN or infinity; mend or drop it", row));
  }
}

// In a caller's unoptimised build, each of these would call the allocator for every value.
Vectors::Vectors() = default;
Vectors::Vectors(const Vectors& other) = default;
Vectors::Vectors(Vectors&& other) noexcept = default;
Vectors& Vectors::operator=(const Vectors& other) = default;
Vectors& Vectors::operator=(Vectors&& other) noexcept = default;
Vectors::~Vectors() = default;

Vectors::Vectors(std::size_t dimensions) : dimensions_(dimensions) {
  check_matrix_shape(0, dimensions);
}

Vectors::Vectors(const MatrixView& matrix, const Execution& execution) : Vectors(matrix.columns) {
  reserve(matrix.rows);
  append(matrix, execution);
}

Vectors::Vectors(std::span<const float> values, std::size_t dimensions, const Execution& execution)
    : Vectors(dimensions) {
  if (values.size() % dimensions != 0) {
    throw InputError(
        fmt::format("Vectors: {} values do not make rows of {}", values.size(), dimensions));
  }
  append({.data = values.data(),
          .rows = values.size() / dimensions,
          .columns = dimensions,
          .row_stride = static_cast<std::ptrdiff_t>(dimensions)},
         execution);
}

std::int32_t* Vectors::allocate(std::size_t size) {
  return LargeAllocator<std::int32_t>().allocate(size);
}

void Vectors::deallocate(std::int32_t* values, std::size_t size) {
  LargeAllocator<std::int32_t>().deallocate(values, size);
}

void Vectors::reserve(std::size_t rows) {
  check_rows(rows);
  directions_.reserve(rows * stride());
  lengths_.reserve(rows);
}

void Vectors::append(const MatrixView& matrix, const Execution& execution) {
  if (matrix.columns != dimensions_ || dimensions_ == 0) {
    throw InputError(fmt::format("Vectors: cannot append rows of {} dimensions to rows of {}",
                                 matrix.columns, dimensions_));
  }
  const std::size_t old_rows = size();
  check_rows(matrix.rows);
  check_rows(old_rows + matrix.rows);
  const auto resize = [&](std::size_t rows) {
    directions_.resize(rows * stride());
    lengths_.resize(rows);
  };
  const auto convert = [&](std::size_t begin, std::size_t end, unsigned thread) {
    if (thread == 0) report_progress(execution, "normalising", begin, matrix.rows);
    std::vector<double> values(stride());
    for (std::size_t row = begin; row < end; ++row) {
      load_row(matrix, row, values.data());
      lengths_[old_rows + row] = normalise(values, &directions_[(old_rows + row) * stride()]);
      check_finite_row(old_rows + row, lengths_[old_rows + row]);
    }
  };
  try {
    resize(old_rows + matrix.rows);
    ThreadTeam team(execution.threads);
    touch_ahead({directions_.data(), directions_.capacity()}, old_rows * stride(),
                directions_.size(), team);
    team.run_ranges(matrix.rows, kValuesPerTask / stride() + 1, convert);
  } catch (...) {
    resize(old_rows);
    throw;
  }
}

Vectors Vectors::select(std::span<const std::uint32_t> rows) const {
  return select(rows, {.threads = 1});
}

Vectors Vectors::select(std::span<const std::uint32_t> rows, const Execution& execution) const {
  Vectors selected;
  selected.dimensions_ = dimensions_;
  selected.reserve(rows.size());
  selected.directions_.resize(rows.size() * stride());
  selected.lengths_.resize(rows.size());
  const auto copy = [&](std::size_t begin, std::size_t end, unsigned thread) {
    if (thread == 0) report_progress(execution, "joining vectors", begin, rows.size());
    for (std::size_t i = begin; i < end; ++i) {
      if (rows[i] != kNoWord && rows[i] >= size()) {
        throw InputError(fmt::format("Vectors: no row {} among {}", rows[i], size()));
      }
      std::int32_t* to = selected.directions_.data() + i * stride();
      if (rows[i] == kNoWord) {
        std::fill_n(to, stride(), 0);
        continue;
      }
      std::copy_n(direction(rows[i]).data(), stride(), to);
      selected.lengths_[i] = lengths_[rows[i]];
    }
  };
  // Tasks of a few huge pages, so that threads seldom wait for the same one.
  ThreadTeam(execution.threads).run_ranges(rows.size(), kHugePage / (stride() + 1) + 1, copy);
  return selected;
}

std::size_t Vectors::count_missing() const { return std::ranges::count(lengths_, 0.0); }

Vectors Vectors::restore(std::size_t dimensions, std::span<const std::int32_t> directions,
                         std::span<const double> lengths) {
  Vectors vectors(dimensions);
  if (directions.size() != lengths.size() * dimensions) {
    throw InputError(fmt::format("Vectors: {} values do not make {} rows of {}", directions.size(),
                                 lengths.size(), dimensions));
  }
  vectors.reserve(lengths.size());
  vectors.directions_.assign(lengths.size() * vectors.stride(), 0);
  vectors.lengths_.assign(lengths.begin(), lengths.end());
  // Rounding moves each value by half a unit at most. The back ends' bounds rest on that.
  const double slack = std::sqrt(static_cast<double>(dimensions)) / 2 + 0.01;
  for (std::size_t row = 0; row < lengths.size(); ++row) {
    const auto direction = directions.subspan(row * dimensions, dimensions);
    double squares = 0;
    for (const double value : direction) squares += value * value;
    const bool sound = lengths[row] > 0
                           ? std::abs(std::sqrt(squares) - (1 << kFractionBits)) <= slack
                           : lengths[row] == 0 && squares == 0;
    if (!sound) throw InputError(fmt::format("Vectors: row {} is damaged", row));
    std::ranges::copy(direction, &vectors.directions_[row * vectors.stride()]);
  }
  return vectors;
}

}  // namespace divgroup
