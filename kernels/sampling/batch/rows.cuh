#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/batch_task.hpp"
#include "backend/points.hpp"
#include "data/centring.hpp"
#include "kernels/runtime/block.cuh"
#include "kernels/sampling/elements.cuh"

// From an item's rows to whole-number coordinates, as Vectors and Space make them on the host.
namespace divgroup::gpu {

inline constexpr std::uint32_t kNoRow = UINT32_MAX;

/// The threads that measure a row: one for each sum of sum_of_squares().
inline constexpr unsigned kSums = 4;

enum class RowKind : std::uint8_t { kMasked, kZero, kPoint, kNotFinite };

struct alignas(16) RowMeasure {
  RowLength length;

  // Only under the Euclidean metric.
  RowLength apart;  ///< From the item's first kept row.
  std::uint64_t signature = 0;
  bool whole = true;
  bool float32 = true;

  RowKind kind = RowKind::kMasked;
};

/// What an item's rows have in common.
struct ItemFrame {
  bool refused = false;
  std::uint32_t origin = kNoRow;  ///< The row that the others are seen from, if not from zero.
  int exponent = 0;
};

/// read_elements(), as seen from the row `origin` if there is one.
template <unsigned kCount>
__device__ __forceinline__ void read_offsets(const MatrixView& matrix, std::uint32_t row,
                                             std::uint32_t origin, unsigned first, unsigned step,
                                             double (&values)[kCount]) {
  read_elements(matrix, row, first, step, values);
  if (origin == kNoRow) return;
  double from[kCount];
  read_elements(matrix, origin, first, step, from);
#pragma unroll
  for (unsigned i = 0; i < kCount; ++i) values[i] -= from[i];
}

/// By a whole block. Only the Euclidean metric needs it.
__device__ inline std::uint32_t first_kept_row(const BatchTask& task, std::size_t item) {
  if (!task.euclidean || task.mask.data == nullptr) return 0;
  std::uint32_t row = threadIdx.x;
  while (row < task.batch.rows && !task.keeps(item, row)) row += blockDim.x;
  return block_winner({0, row}).row;
}

/// By a whole warp, in which kSums neighbouring lanes name each row. It may be past the last.
__device__ inline void measure_row(const BatchTask& task, std::size_t item, std::uint32_t row,
                                   std::uint32_t first_kept, RowMeasure* measures) {
  constexpr unsigned kAtOnce = 16;
  const MatrixView matrix = task.item(item);
  const bool kept = row < matrix.rows && task.keeps(item, row);
  const unsigned columns = kept ? matrix.columns : 0;
  const bool leads = threadIdx.x % kSums == 0;
  const auto sum_of = [](auto value) {
    value += __shfl_xor_sync(kAllLanes, value, 1);
    return value + __shfl_xor_sync(kAllLanes, value, 2);
  };
  const auto any_of = [](bool vote) {
    return (__ballot_sync(kAllLanes, vote) >> (lane_index() / kSums * kSums) & 0xf) != 0;
  };

  RowMeasure measure;
#pragma unroll 1
  for (int pass = 0; pass < (task.euclidean ? 2 : 1); ++pass) {
    const std::uint32_t origin = pass == 0 ? kNoRow : first_kept;
    const bool wants_bits = task.euclidean && pass == 0;
    RowBits<double, std::uint64_t> bits;
    double squares = 0;
    bool non_zero = false;
    for (unsigned first = threadIdx.x % kSums; first < columns; first += kSums * kAtOnce) {
      double values[kAtOnce];
      read_offsets(matrix, row, origin, first, kSums, values);
#pragma unroll
      for (const double value : values) {
        squares += value * value;
        non_zero |= value != 0;
        if (wants_bits) bits.add(value);
      }
    }
    squares = sum_of(squares);
    RowLength length;
    if (any_of(non_zero) && leads) {  // length_of() would read a row of zeros again
      const auto value = [&](std::size_t column) {
        double one[1];
        read_offsets(matrix, row, origin, column, 1, one);
        return one[0];
      };
      length = length_of((columns + kSums - 1) / kSums * kSums, value, squares);
    }
    if (pass == 0) measure.length = length;
    measure.apart = length;
    if (wants_bits) {
      bits.sum = sum_of(bits.sum);
      measure.signature = bits.signature();
      measure.whole = !any_of(!bits.whole());
      measure.float32 = !any_of(!bits.float32());
    }
  }
  if (!leads || row >= matrix.rows) return;
  if (kept) {
    const double score = task.scores.data != nullptr ? element(task.scores, item, row) : 0;
    measure.kind = task.euclidean || measure.length.scaled != 0 ? RowKind::kPoint : RowKind::kZero;
    if (!(measure.length.scaled >= 0 && fabs(score) < HUGE_VAL)) measure.kind = RowKind::kNotFinite;
  }
  measures[row] = measure;
}

/// A key of a Contender, which rises with any number but NaN.
__device__ inline std::int64_t key_of(double number) {
  const std::int64_t bits = __double_as_longlong(number + 0.0);  // -0 becomes 0
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

/// By a whole block, once all the item's rows are measured.
__device__ inline ItemFrame frame_of(const BatchTask& task, const RowMeasure* measures,
                                     std::uint32_t first_kept) {
  bool not_finite = false;
  bool far = false;
  double longest = 0;
  double farthest = 0;
  for (std::uint32_t row = threadIdx.x; row < task.batch.rows; row += blockDim.x) {
    const RowMeasure& measure = measures[row];
    not_finite |= measure.kind == RowKind::kNotFinite;
    if (!task.euclidean || measure.kind != RowKind::kPoint) continue;
    const double apart = measure.apart.length();
    far |= !is_near_first(apart, measures[first_kept].length.length());
    longest = fmax(longest, measure.length.length());
    farthest = fmax(farthest, apart);
  }
  if (__syncthreads_or(not_finite) != 0) return {.refused = true};
  if (!task.euclidean) return {};
  const bool centred = __syncthreads_or(far) == 0;
  const double reach =
      __longlong_as_double(block_winner({key_of(centred ? farthest : longest), 0}).key);
  if (reach == HUGE_VAL) return {.refused = true};
  return {false, centred ? first_kept : kNoRow, reach > 0 ? ilogb(reach) + 1 : 0};
}

/// Reads one row's coordinates. They are zero unless it is a point of an item that is not refused.
class RowCoordinates {
 public:
  __device__ RowCoordinates(const BatchTask& task, const ItemFrame& frame,
                            const RowMeasure* measures, std::uint32_t row)
      : row_(row), origin_(frame.origin), euclidean_(task.euclidean) {
    if (frame.refused || row >= task.batch.rows || measures[row].kind != RowKind::kPoint) return;
    const RowLength length = origin_ == kNoRow ? measures[row].length : measures[row].apart;
    exponent_ = length.exponent;
    scale_ = length.scale();
    if (euclidean_) factor_ = ldexp(length.length(), -frame.exponent);
  }

  template <unsigned kCount>
  __device__ __forceinline__ void read(const MatrixView& matrix, unsigned first, unsigned step,
                                       std::int32_t (&coordinates)[kCount]) const {
    double values[kCount] = {};
    if (scale_ != 0) read_offsets(matrix, row_, origin_, first, step, values);
    if (exponent_ != 0) {
#pragma unroll
      for (double& value : values) value = ldexp(value, -exponent_);
    }
#pragma unroll
    for (unsigned i = 0; i < kCount; ++i) coordinates[i] = direction_of(values[i], scale_);
    if (!euclidean_) return;
#pragma unroll
    for (std::int32_t& value : coordinates) value = coordinate(value, factor_);
  }

 private:
  std::uint32_t row_;
  std::uint32_t origin_;
  bool euclidean_;
  int exponent_ = 0;
  double scale_ = 0;
  double factor_ = 0;
};

}  // namespace divgroup::gpu
