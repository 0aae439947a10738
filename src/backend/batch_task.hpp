#pragma once

#include <cstddef>
#include <cstdint>

#include "data/normalise.hpp"
#include "divgroup/batch.hpp"
#include "support/host_device.hpp"

namespace divgroup {

enum class FirstPick { kDefault, kGiven, kIsolated };

/// A batch whose shapes and options are checked, as plain bytes that a kernel can take. It has at
/// least one item.
struct BatchTask {
  BatchView batch;
  MaskView mask;      ///< Without data, every row is kept.
  MatrixView scores;  ///< Without data, there are none.
  double diversity = 1;
  bool euclidean = false;
  std::size_t limit = 0;

  FirstPick first_pick = FirstPick::kDefault;
  std::int64_t first = 0;                ///< Under kGiven, for every item,
  const std::int64_t* firsts = nullptr;  ///< unless each has its own.

  [[nodiscard]] DIVGROUP_HOST_DEVICE MatrixView item(std::size_t index) const {
    const auto bytes = static_cast<std::ptrdiff_t>(index * size_of(batch.type)) * batch.item_stride;
    return {static_cast<const char*>(batch.data) + bytes,
            batch.type,
            batch.rows,
            batch.columns,
            batch.row_stride,
            batch.column_stride};
  }

  [[nodiscard]] DIVGROUP_HOST_DEVICE bool keeps(std::size_t index, std::size_t row) const {
    return mask.data == nullptr ||
           mask.data[static_cast<std::ptrdiff_t>(index) * mask.item_stride +
                     static_cast<std::ptrdiff_t>(row) * mask.row_stride] != 0;
  }

  [[nodiscard]] DIVGROUP_HOST_DEVICE std::int64_t first_of(std::size_t index) const {
    return firsts != nullptr ? firsts[index] : first;
  }

  /// At a diversity of 1, scores only choose the first pick, and then the gaps decide.
  [[nodiscard]] DIVGROUP_HOST_DEVICE bool scores_decide() const {
    return scores.data != nullptr && diversity < 1;
  }
};

}  // namespace divgroup
