#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/ruler.hpp"
#include "kernels/sampling/batch/rows.cuh"

namespace divgroup::gpu {

/// Farthest-first in one item, by a whole block. `between(row, other)` is an exact gap, which
/// `between.lanes` neighbouring lanes find together, and every lane of a warp must ask for one.
/// The first of those lanes owns the row: no other thread touches its entry of `gaps`.
template <class Between>
class ItemPicker {
 public:
  __device__ ItemPicker(const BatchTask& task, std::size_t item, const ItemFrame& frame, Gap noise,
                        const RowMeasure* measures, Gap* gaps, const Between& between)
      : task_(task),
        item_(item),
        rows_(task.batch.rows),
        refused_(frame.refused),
        ruler_{task.euclidean, frame.exponent, noise},
        measures_(measures),
        gaps_(gaps),
        between_(between),
        group_(threadIdx.x / between.lanes),
        groups_(blockDim.x / between.lanes),
        owns_(threadIdx.x % between.lanes == 0) {}

  /// Writes all of the item's `limit` picks.
  __device__ void run(std::int64_t* picks) const {
    const std::size_t count = refused_ ? 0 : pick_all(picks);
    for (std::size_t i = count + threadIdx.x; i < task_.limit; i += blockDim.x) picks[i] = kNoPick;
  }

 private:
  // What `gaps` holds for a row that is not a point still to be picked. As keys, zero rows lose to
  // every point, and masked ones do not exist.
  static constexpr Gap kMaskedRow = kNoGap;
  static constexpr Gap kPickedRow = kNoGap + 1;
  static constexpr Gap kZeroRow = kNoGap + 2;

  /// Returns how many picks stand.
  __device__ std::size_t pick_all(std::int64_t* picks) const {
    const double resolution = task_.euclidean ? kResolvedErrors * euclidean_error() : 0;
    std::uint32_t count = 0;
    unsigned blurred = 0;
    for (Contender best = first_contender();; best = contender_after(best.row)) {
      best = block_winner(best);
      if (!best.exists()) break;
      if (owns_ && (best.row & (groups_ - 1)) == group_) {
        if (resolution > 0 && count > 0 && ruler_.distance(gaps_[best.row]) < resolution) ++blurred;
        gaps_[best.row] = kPickedRow;
        picks[count] = best.row;
      }
      if (++count == task_.limit) break;
    }
    if (__syncthreads_or(blurred != 0) == 0) return count;
    return has_more_rows_than(2 * std::size_t{count - block_sum(blurred)}) ? 0 : count;
  }

  template <class Visit>
  __device__ void for_own_rows(const Visit& visit) const {
    if (!owns_) return;
    for (std::uint32_t row = group_; row < rows_; row += groups_) visit(row);
  }

  /// Also calls `visit` in the other lanes, and past the end with the last row, as not their own.
  template <class Visit>
  __device__ void for_rows_in_step(const Visit& visit) const {
    for (std::uint32_t first = 0; first < rows_; first += groups_) {
      const std::uint32_t row = first + group_;
      visit(row < rows_ ? row : rows_ - 1, owns_ && row < rows_);
    }
  }

  [[nodiscard]] __device__ bool is_point(std::uint32_t row) const {
    return measures_[row].kind == RowKind::kPoint;
  }

  [[nodiscard]] __device__ double score(std::uint32_t row) const {
    return element(task_.scores, item_, row);
  }

  /// Starts the gaps, and gives the best first pick among this thread's rows.
  [[nodiscard]] __device__ Contender first_contender() const {
    Contender best;
    for_rows_in_step([&](std::uint32_t row, bool own) {
      Gap key = task_.first_pick == FirstPick::kIsolated ? isolation_of(row) : 0;
      if (!own) return;
      const RowKind kind = measures_[row].kind;
      const bool point = kind == RowKind::kPoint;
      gaps_[row] = point ? kFarthest : kind == RowKind::kZero ? kZeroRow : kMaskedRow;
      if (task_.first_pick == FirstPick::kGiven) {
        if (!point || task_.first_of(item_) != std::int64_t{row}) return;
      } else if (!point) {
        key = gaps_[row];
      } else if (task_.first_pick == FirstPick::kDefault && task_.scores.data != nullptr) {
        key = key_of(score(row));
      }
      best.meet({key, row});
    });
    return best;
  }

  /// The least gap to another point.
  [[nodiscard]] __device__ Gap isolation_of(std::uint32_t row) const {
    Gap least = kFarthest;
#pragma unroll Between::kAtOnce
    for (std::uint32_t other = 0; other < rows_; ++other) {
      const Gap gap = between_(row, other);
      const bool counts = is_point(other) && other != row;
      least = counts && gap < least ? gap : least;
    }
    return least;
  }

  /// Lowers the gaps by a pick, and gives the best next one among this thread's rows.
  [[nodiscard]] __device__ Contender contender_after(std::uint32_t pick) const {
    Contender best;
    for_rows_in_step([&](std::uint32_t row, bool own) {
      const Gap gap = between_(row, pick);
      if (!own) return;
      Gap key = gaps_[row];
      if (key < kZeroRow) return;
      if (key != kZeroRow) {
        if (gap < key) gaps_[row] = key = gap;
        if (task_.scores_decide()) {
          key = key_of(merit_of(score(row), task_.diversity) +
                       bonus_of(ruler_.distance(key), task_.diversity));
        }
      }
      best.meet({key, row});
    });
    return best;
  }

  [[nodiscard]] __device__ double euclidean_error() const {
    bool fractions = false;
    for_own_rows([&](std::uint32_t row) { fractions |= !measures_[row].whole; });
    return ruler_.error(task_.batch.columns, __syncthreads_or(fractions) == 0);
  }

  /// The test of check_resolution(). It meets the different signatures in rising order.
  [[nodiscard]] __device__ bool has_more_rows_than(std::size_t most) const {
    bool wide = false;
    for_own_rows([&](std::uint32_t row) { wide |= !measures_[row].float32; });
    const std::uint64_t same = signature_slack(task_.batch.columns, __syncthreads_or(wide) == 0);
    std::uint64_t from = 0;
    for (std::size_t different = 0; different <= most; ++different) {
      Contender least;
      for_own_rows([&](std::uint32_t row) {
        const bool reached = task_.scores_decide() ? gaps_[row] == kPickedRow : is_point(row);
        const std::uint64_t signature = measures_[row].signature;  // of 63 bits
        if (reached && signature >= from) least.meet({-static_cast<std::int64_t>(signature), row});
      });
      least = block_winner(least);
      if (!least.exists()) return false;
      from = static_cast<std::uint64_t>(-least.key) + same + 1;
    }
    return true;
  }

  const BatchTask& task_;
  std::size_t item_;
  std::uint32_t rows_;
  bool refused_;
  Ruler ruler_;
  const RowMeasure* measures_;
  Gap* gaps_;
  Between between_;
  unsigned group_;
  unsigned groups_;
  bool owns_;
};

}  // namespace divgroup::gpu
