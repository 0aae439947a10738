#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "data/matrix_rows.hpp"
#include "divgroup/words.hpp"
#include "support/prefetch.hpp"

// Where the rows of Vectors are, for the code that multiplies them. It is all inline, for the CUDA
// plug-in.
namespace divgroup {

/// The matrices that Vectors::in_place() reads. None is empty, and a row's values lie side by side.
struct RowsInPlace {
  void add(const MatrixView& shard) {
    if (shard.rows == 0) return;
    starts.push_back(shards.empty() ? 0 : starts.back() + shards.back().rows);
    shards.push_back(shard);
  }

  [[nodiscard]] bool has(std::size_t index) const { return !chosen || (*chosen)[index] != kNoWord; }

  /// A matrix of a row that it has().
  [[nodiscard]] MatrixView row(std::size_t index) const {
    if (chosen) index = (*chosen)[index];
    std::size_t shard = 0;
    for (std::size_t left = starts.size(); left > 1; left -= left / 2)  // with no branch to miss
      shard += starts[shard + left / 2] <= index ? left / 2 : 0;
    return rows_of(shards[shard], index - starts[shard], 1);
  }

  std::vector<MatrixView> shards;
  std::vector<std::size_t> starts;

  /// After Vectors::select(): the row of the shards that each row is, or kNoWord.
  std::optional<std::vector<std::uint32_t>> chosen;

  std::shared_ptr<const RowKeeper> keeper;

  /// The same rows on a GPU. If there are no shards, the host cannot read them at all.
  std::optional<DeviceMatrix> on_gpu = {};
  [[nodiscard]] const DeviceMatrix* gpu_matrix() const { return on_gpu ? &*on_gpu : nullptr; }
};

/// Rows' directions: held, or worked out again from rows in place and their lengths.
struct Directions {
  std::size_t stride = 0;  ///< A multiple of 4, at least the dimensions. The padding is zero.
  const std::int32_t* held = nullptr;

  const RowsInPlace* in_place = nullptr;
  const double* lengths = nullptr;  ///< From the origin.
  const double* origin = nullptr;   ///< Null for zero.

  /// Whether RowLength::exponent is sure to be 0 for a row of this length, which is not 0.
  static bool is_plain(double length) { return length > 0x1p-299 && length < 0x1p299; }

  /// Calls `use(direction)` for a row in place, where `direction(i)` takes i below the columns.
  template <class Use>
  void work_out(std::size_t row, const Use& use) const {
    const MatrixView values = in_place->row(row);
    with_values_of(values, [&](const auto& stored) {
      const auto value = [&](std::size_t i) {
        return i < values.columns ? stored(0, i) - (origin != nullptr ? origin[i] : 0) : 0;
      };
      const RowLength length =
          is_plain(lengths[row]) ? RowLength{lengths[row]} : length_of(stride, value);
      use([&, scale = length.scale()](std::size_t i) {
        return direction_of(length.exponent == 0 ? value(i) : ldexp(value(i), -length.exponent),
                            scale);
      });
    });
  }

  /// A row's direction, where it is held or else in `room`, which has `stride` values.
  const std::int32_t* of(std::size_t row, std::int32_t* room) const {
    if (in_place == nullptr) return held + row * stride;
    if (lengths[row] == 0) return std::fill_n(room, stride, 0) - stride;
    work_out(row, [&](const auto& direction) {
      for (std::size_t i = 0; i < stride; ++i) room[i] = direction(i);
    });
    return room;
  }

  /// One value of it.
  [[nodiscard]] std::int32_t at(std::size_t row, std::size_t i) const {
    if (in_place == nullptr) return held[row * stride + i];
    std::int32_t value = 0;
    if (lengths[row] != 0) work_out(row, [&](const auto& direction) { value = direction(i); });
    return value;
  }

  /// Starts to fetch a row. The processor takes up the rest of a long one by itself.
  void prefetch(std::size_t row) const {
    const void* start = nullptr;
    std::size_t bytes = 4 * stride;
    if (in_place == nullptr) {
      start = held + row * stride;
    } else if (in_place->has(row)) {
      const MatrixView values = in_place->row(row);
      __builtin_prefetch(lengths + row);
      start = values.data;
      bytes = size_of(values.type) * values.columns;
    }
    if (start != nullptr) divgroup::prefetch(start, std::min<std::size_t>(bytes, 512));
  }
};

/// `centred` asks for those from Vectors::Detail::origin, which there must be.
Directions directions_of(const Vectors& vectors, bool centred = false);

/// Vectors in place, of rows that a GPU has measured.
Vectors measured_in_place(RowsInPlace rows, std::size_t dimensions, std::vector<double> lengths,
                          Vectors::Detail detail);

/// RowsInPlace::on_gpu, or null.
inline const DeviceMatrix* gpu_matrix_of(const Vectors& vectors) {
  return vectors.is_in_place() ? directions_of(vectors).in_place->gpu_matrix() : nullptr;
}

}  // namespace divgroup
