#include "divgroup/vectors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "divgroup/error.hpp"
#include "divgroup/limits.hpp"
#include "support/large_vector.hpp"
#include "support/progress.hpp"
#include "support/thread_team.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kLanes = 4;  // Vectors::stride() is a multiple of this
constexpr std::size_t kValuesPerTask = 1 << 15;

/// A half's bits, shifted into a float, give its value times 2^-112, subnormals included.
double from_float16(std::uint16_t bits) {
  const std::uint32_t sign = (bits & 0x8000U) << 16;
  const std::uint32_t size = (bits & 0x7fffU) << 13;
  const std::uint32_t not_finite = (bits & 0x7c00U) == 0x7c00U ? 0x7f800000U : 0;
  return std::bit_cast<float>(sign | size | not_finite) * 0x1p112F;
}

double from_bfloat16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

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

/// The order of this sum is part of the definition of a direction.
double sum_of_squares(std::span<const double> values) {
  std::array<double, kLanes> sums = {};
  for (std::size_t at = 0; at < values.size(); at += kLanes) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      sums[lane] += values[at + lane] * values[at + lane];
    }
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// Writes the direction of a padded row and returns its length, or NaN if a value is not finite.
double normalise(std::span<double> values, std::int32_t* direction) {
  int exponent = 0;
  double squares = sum_of_squares(values);
  if (std::isnan(squares) || squares < 0x1p-600 || squares > 0x1p600) {  // near the ends of double
    double largest = 0;
    for (const double value : values) {
      if (!std::isfinite(value)) return std::nan("");
      largest = std::max(largest, std::abs(value));
    }
    if (largest == 0) return 0;
    exponent = std::ilogb(largest);
    for (double& value : values) value = std::ldexp(value, -exponent);
    squares = sum_of_squares(values);
  }
  constexpr double kRoundToEven = 0x1.8p52;
  const double length = std::sqrt(squares);
  const double scale = (1 << Vectors::kFractionBits) / length;
  for (std::size_t i = 0; i < values.size(); ++i) {
    direction[i] = static_cast<std::int32_t>((values[i] * scale + kRoundToEven) - kRoundToEven);
  }
  return exponent == 0 ? length : std::ldexp(length, exponent);
}

void check_rows(std::size_t rows) {
  if (rows > limits::kWords) {
    throw InputError(fmt::format("{} vectors pass the limit of {}", rows, limits::kWords));
  }
}

}  // namespace

Vectors::Vectors(std::size_t dimensions) : dimensions_(dimensions) {
  if (dimensions == 0 || dimensions > limits::kDimensions) {
    throw InputError(fmt::format("vectors have {} dimensions; they need 1 to {}", dimensions,
                                 limits::kDimensions));
  }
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

void Vectors::reserve(std::size_t rows) {
  check_rows(rows);
  directions_.reserve(rows * stride());
  lengths_.reserve(rows);
  advise_huge_pages(directions_.data(), directions_.capacity() * sizeof(std::int32_t));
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
      if (std::isnan(lengths_[old_rows + row])) {
        throw InputError(fmt::format(
            "row {} (counting from 0) holds NaN or infinity; mend or drop it", old_rows + row));
      }
    }
  };
  try {
    resize(old_rows + matrix.rows);
    ThreadTeam(execution.threads).run_ranges(matrix.rows, kValuesPerTask / stride() + 1, convert);
  } catch (...) {
    resize(old_rows);
    throw;
  }
}

Vectors Vectors::select(std::span<const std::uint32_t> rows) const {
  Vectors selected;
  selected.dimensions_ = dimensions_;
  selected.reserve(rows.size());
  selected.directions_.resize(rows.size() * stride());
  selected.lengths_.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] == kNoWord) continue;
    if (rows[i] >= size()) {
      throw InputError(fmt::format("Vectors: no row {} among {}", rows[i], size()));
    }
    std::ranges::copy(direction(rows[i]), &selected.directions_[i * stride()]);
    selected.lengths_[i] = lengths_[rows[i]];
  }
  return selected;
}

Vectors vectors_for(const WordList& words, const WordVectors& table) {
  return table.vectors.select(table.words.find_all(words));
}

}  // namespace divgroup
