#include "divgroup/vectors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "data/centring.hpp"
#include "data/directions.hpp"
#include "divgroup/error.hpp"
#include "divgroup/limits.hpp"
#include "support/large_vector.hpp"
#include "support/memory.hpp"
#include "support/progress.hpp"
#include "support/thread_team.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kValuesPerTask = 1 << 15;

struct RowSums {
  double squares;
  RowBits<double, std::uint64_t> bits;
};

/// sum_of_squares() waits on its additions, so the bits are gathered meanwhile.
template <bool kWatchFractions>
RowSums sums_of(std::span<const double> values) {
  using Doubles = double __attribute__((vector_size(16)));
  using Words = std::uint64_t __attribute__((vector_size(16)));
  RowBits<Doubles, Words> bits;
  Doubles squares[2] = {};
  for (std::size_t at = 0; at < values.size(); at += 4) {
    for (std::size_t half = 0; half < 2; ++half) {
      Doubles two;
      std::memcpy(&two, &values[at + 2 * half], sizeof two);
      squares[half] += two * two;
      bits.add(two, kWatchFractions);
    }
  }
  return {(squares[0][0] + squares[0][1]) + (squares[1][0] + squares[1][1]),
          {bits.sum[0] + bits.sum[1], bits.any[0] | bits.any[1],
           bits.fractions[0] | bits.fractions[1]}};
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

double length_of_row(std::span<const double> values) {
  return length_of(values.size(), [&](std::size_t i) { return values[i]; }).length();
}

/// Calls `use(row, values)` with each row less `origin`, and tells whether all calls returned true.
template <class Use>
bool all_rows_from(std::span<const double> origin, const MatrixView& matrix, ThreadTeam& team,
                   const Execution& execution, const Use& use) {
  std::atomic<bool> all = true;
  const auto visit = [&](std::size_t begin, std::size_t end, unsigned thread) {
    if (!all) return;
    if (thread == 0) report_progress(execution, "centring", begin, matrix.rows);
    std::vector<double> values(origin.size());
    for (std::size_t row = begin; row < end && all; ++row) {
      load_row(matrix, row, values.data());
      for (std::size_t i = 0; i < matrix.columns; ++i) values[i] -= origin[i];
      if (!use(row, std::span(values))) all = false;
    }
  };
  team.run_ranges(matrix.rows, kValuesPerTask / origin.size() + 1, visit);
  return all;
}

/// Adds the matrix's rows as seen from the origin or, if one is not near it, forgets the origin.
void append_centred(const MatrixView& matrix, bool in_place, ThreadTeam& team,
                    const Execution& execution, Vectors::Detail& detail) {
  const double first_length = length_of_row(detail.origin);
  const auto is_near = [&](std::size_t /*row*/, std::span<double> values) {
    return is_near_first(length_of_row(values), first_length);
  };
  if (!all_rows_from(detail.origin, matrix, team, execution, is_near)) {
    detail.origin = std::vector<double>();
    detail.directions = std::vector<std::int32_t>();
    detail.lengths = std::vector<double>();
    return;
  }
  const std::size_t stride = detail.origin.size();
  const std::size_t old_rows = detail.lengths.size();
  if (!in_place) detail.directions.resize((old_rows + matrix.rows) * stride);
  detail.lengths.resize(old_rows + matrix.rows);
  const auto store = [&](std::size_t row, std::span<double> values) {
    const std::size_t at = old_rows + row;
    detail.lengths[at] = normalise(values, sums_of<false>(values).squares,
                                   in_place ? nullptr : &detail.directions[at * stride]);
    return true;
  };
  all_rows_from(detail.origin, matrix, team, execution, store);
}

/// Rounding moves each value by half a unit at most. The back ends' bounds rest on that.
void check_stored_row(std::size_t row, std::span<const std::int32_t> direction, double length) {
  const double slack = std::sqrt(static_cast<double>(direction.size())) / 2 + 0.01;
  double squares = 0;
  for (const double value : direction) squares += value * value;
  const bool sound = length > 0
                         ? std::abs(std::sqrt(squares) - (1 << Vectors::kFractionBits)) <= slack
                         : length == 0 && squares == 0;
  if (!sound) throw InputError(fmt::format("Vectors: row {} is damaged", row));
}

std::shared_ptr<const RowsInPlace> chosen_rows(const RowsInPlace& all,
                                               std::span<const std::uint32_t> rows) {
  std::vector<std::uint32_t> chosen(rows.begin(), rows.end());
  for (std::uint32_t& row : chosen) {
    if (all.chosen && row != kNoWord) row = (*all.chosen)[row];
  }
  return std::make_shared<RowsInPlace>(
      RowsInPlace{all.shards, all.starts, std::move(chosen), all.keeper, all.on_gpu});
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

void check_finite_row(std::size_t row, double length, std::string_view source) {
  if (std::isnan(length)) {
    throw InputError(
        fmt::format("{}{}row {} (counting from 0) holds NaN or infinity; mend or drop it", source,
                    source.empty() ? "" : ": ", row));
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
  check_rows(matrix.rows);
  check_memory_for_copy(matrix.rows, dimensions_);
  reserve(matrix.rows);
  append(matrix, execution);
}

Vectors::Vectors(std::span<const float> values, std::size_t dimensions, const Execution& execution)
    : Vectors(dimensions) {
  if (values.size() % dimensions != 0) {
    throw InputError(
        fmt::format("Vectors: {} values do not make rows of {}", values.size(), dimensions));
  }
  check_memory_for_copy(values.size() / dimensions, dimensions);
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
  if (!is_in_place()) directions_.reserve(rows * stride());
  lengths_.reserve(rows);
  detail_.signatures.reserve(rows);
}

void Vectors::append(const MatrixView& matrix, const Execution& execution) {
  if (matrix.columns != dimensions_ || dimensions_ == 0) {
    throw InputError(fmt::format("Vectors: cannot append rows of {} dimensions to rows of {}",
                                 matrix.columns, dimensions_));
  }
  if (is_in_place()) *this = held(execution);
  add({matrix}, execution);
}

void Vectors::add(const MatrixShard& shard, const Execution& execution) {
  const MatrixView& matrix = shard.view;
  const std::size_t held_stride = is_in_place() ? 0 : stride();
  const std::size_t old_rows = size();
  check_rows(matrix.rows);
  check_rows(old_rows + matrix.rows);
  const auto resize = [&](std::size_t rows) {
    directions_.resize(rows * held_stride);
    lengths_.resize(rows);
    detail_.signatures.resize(rows);
  };
  std::atomic<bool> whole = detail_.whole;
  std::atomic<bool> float32 = detail_.float32;
  const auto convert = [&](std::size_t begin, std::size_t end, unsigned thread) {
    if (thread == 0) report_progress(execution, "normalising", begin, matrix.rows);
    std::vector<double> values(stride());
    for (std::size_t row = begin; row < end; ++row) {
      load_row(matrix, row, values.data());
      const auto [squares, bits] = whole ? sums_of<true>(values) : sums_of<false>(values);
      detail_.signatures[old_rows + row] = bits.signature();
      if (!bits.whole()) whole = false;
      if (float32 && !bits.float32()) float32 = false;
      lengths_[old_rows + row] = normalise(
          values, squares, is_in_place() ? nullptr : &directions_[(old_rows + row) * stride()]);
      check_finite_row((shard.name.empty() ? old_rows : shard.first_row) + row,
                       lengths_[old_rows + row], shard.name);
    }
  };
  try {
    resize(old_rows + matrix.rows);
    ThreadTeam team(execution.threads);
    touch_ahead({directions_.data(), directions_.capacity()}, old_rows * held_stride,
                directions_.size(), team);
    team.run_ranges(matrix.rows, kValuesPerTask / stride() + 1, convert);
    if (old_rows == 0 && matrix.rows > 0) {
      detail_.origin.assign(stride(), 0);
      load_row(matrix, 0, detail_.origin.data());
    }
    if (!detail_.origin.empty()) append_centred(matrix, is_in_place(), team, execution, detail_);
  } catch (...) {
    resize(old_rows);
    if (old_rows == 0) detail_.origin.clear();
    detail_.lengths.resize(detail_.origin.empty() ? 0 : old_rows);
    detail_.directions.resize(detail_.lengths.size() * held_stride);
    throw;
  }
  detail_.whole = whole;
  detail_.float32 = float32;
}

Vectors Vectors::select(std::span<const std::uint32_t> rows, const Execution& execution) const {
  const std::size_t held_stride = is_in_place() ? 0 : stride();
  Vectors selected;
  selected.in_place_ = in_place_;
  selected.dimensions_ = dimensions_;
  selected.reserve(rows.size());
  selected.directions_.resize(rows.size() * held_stride);
  selected.lengths_.resize(rows.size());
  Detail& detail = selected.detail_;
  detail.signatures.resize(rows.size());
  detail.whole = detail_.whole;
  detail.float32 = detail_.float32;
  if (!detail_.lengths.empty() && std::ranges::find(rows, kNoWord) == rows.end()) {
    detail.origin = detail_.origin;
    detail.directions.resize(rows.size() * held_stride);
    detail.lengths.resize(rows.size());
  }
  const auto copy = [&](std::size_t begin, std::size_t end, unsigned thread) {
    if (thread == 0) report_progress(execution, "joining vectors", begin, rows.size());
    for (std::size_t i = begin; i < end; ++i) {
      if (rows[i] != kNoWord && rows[i] >= size()) {
        throw InputError(fmt::format("Vectors: no row {} among {}", rows[i], size()));
      }
      std::int32_t* to = selected.directions_.data() + i * held_stride;
      if (rows[i] == kNoWord) {
        std::fill_n(to, held_stride, 0);
        continue;
      }
      std::copy_n(directions_.data() + rows[i] * held_stride, held_stride, to);
      selected.lengths_[i] = lengths_[rows[i]];
      detail.signatures[i] = detail_.signatures[rows[i]];
      if (detail.lengths.empty()) continue;
      std::copy_n(detail_.directions.data() + rows[i] * held_stride, held_stride,
                  detail.directions.data() + i * held_stride);
      detail.lengths[i] = detail_.lengths[rows[i]];
    }
  };
  // Tasks of a few huge pages, so that threads seldom wait for the same one.
  ThreadTeam(execution.threads).run_ranges(rows.size(), kHugePage / (stride() + 1) + 1, copy);
  if (is_in_place()) selected.in_place_ = chosen_rows(*in_place_, rows);
  return selected;
}

std::size_t Vectors::count_missing() const { return std::ranges::count(lengths_, 0.0); }

bool Vectors::operator==(const Vectors& other) const {
  if (is_in_place() || other.is_in_place()) return held() == other.held();
  return dimensions_ == other.dimensions_ && directions_ == other.directions_ &&
         lengths_ == other.lengths_ && detail_.signatures == other.detail_.signatures;
}

Vectors Vectors::restore(std::size_t dimensions, std::span<const std::int32_t> directions,
                         std::span<const double> lengths) {
  Detail detail;
  detail.whole = detail.float32 = false;
  for (const double length : lengths) {
    detail.signatures.push_back(std::bit_cast<std::uint64_t>(length));
  }
  return restore(dimensions, directions, lengths, std::move(detail));
}

Vectors Vectors::restore(std::size_t dimensions, std::span<const std::int32_t> directions,
                         std::span<const double> lengths, Detail detail) {
  Vectors vectors(dimensions);
  if (directions.size() != lengths.size() * dimensions) {
    throw InputError(fmt::format("Vectors: {} values do not make {} rows of {}", directions.size(),
                                 lengths.size(), dimensions));
  }
  vectors.reserve(lengths.size());
  vectors.directions_.assign(lengths.size() * vectors.stride(), 0);
  vectors.lengths_.assign(lengths.begin(), lengths.end());
  for (std::size_t row = 0; row < lengths.size(); ++row) {
    const auto direction = directions.subspan(row * dimensions, dimensions);
    check_stored_row(row, direction, lengths[row]);
    std::ranges::copy(direction, &vectors.directions_[row * vectors.stride()]);
  }
  const std::size_t stride = vectors.stride();
  const std::size_t centred = detail.origin.empty() ? 0 : lengths.size();
  if (detail.signatures.size() != lengths.size() || detail.lengths.size() != centred ||
      detail.directions.size() != centred * stride ||
      (!detail.origin.empty() && detail.origin.size() != stride)) {
    throw InputError("Vectors: the detail is not that of these rows");
  }
  for (std::size_t row = 0; row < centred; ++row) {
    check_stored_row(row, std::span(detail.directions).subspan(row * stride, stride),
                     detail.lengths[row]);
  }
  vectors.detail_ = std::move(detail);
  return vectors;
}

}  // namespace divgroup
