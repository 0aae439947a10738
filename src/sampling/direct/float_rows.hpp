#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "backend/simd.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

/// The exact gap between two positions.
using ExactGap = std::function<Gap(std::uint32_t, std::uint32_t)>;

/// Rows where they lie, and their distances in float32, with bounds on the exact ones. Rows of
/// Stored::kInt32 are directions or coordinates, and Euclidean distances are then in their units.
class FloatRows {
 public:
  explicit FloatRows(const cpu::Kernels& kernels) : kernels_(kernels.direct) {}

  /// The fewest columns that it takes.
  [[nodiscard]] std::size_t least_columns() const { return kernels_.step; }

  /// Reads each row once, beside the one that is likely to be picked first. Returns false if
  /// float32 cannot bound their distances, as with NaN. The span must outlive the rows' use.
  bool survey(std::span<const void* const> rows, cpu::Stored type, std::size_t columns,
              bool euclidean, std::uint32_t likely_first, ThreadTeam& team);

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(rows_.size()); }
  [[nodiscard]] bool euclidean() const { return euclidean_; }

  /// Whether the row's squares add up to 0 under cosine. It is zero, or too short for float32.
  [[nodiscard]] bool vanishes(std::uint32_t row) const {
    return !euclidean_ && inverse_lengths_[row] == 0;
  }

  [[nodiscard]] std::uint32_t likely_first() const { return likely_first_; }
  [[nodiscard]] float from_likely_first(std::uint32_t row) const { return from_first_[row]; }

  /// Writes the distances from a row to at most cpu::kRowsMet others.
  void measure(std::uint32_t row, std::span<const std::uint32_t> others,
               float (&distances)[cpu::kRowsMet]) const {
    const void* starts[cpu::kRowsMet];
    for (std::size_t i = 0; i < others.size(); ++i) starts[i] = rows_[others[i]];
    meet_(rows_[row], starts, others.size(), columns_, distances);
    for (std::size_t i = 0; i < others.size(); ++i)
      distances[i] = distance_of(distances[i], row, others[i]);
  }

  /// The exact distance lies strictly between these.
  [[nodiscard]] double below(float distance) const {
    return distance * (1 - relative_) - absolute_;
  }
  [[nodiscard]] double above(float distance) const {
    return distance * (1 + relative_) + absolute_;
  }

  /// Euclidean coordinates resolve any distance from this one up.
  [[nodiscard]] double resolution() const;

  /// How many rows a thread should take at a time: all, if sharing them does not pay.
  [[nodiscard]] std::size_t rows_in_task(const ThreadTeam& team) const;

 private:
  [[nodiscard]] float distance_of(float sum, std::uint32_t a, std::uint32_t b) const {
    return euclidean_ ? std::sqrt(sum) : 1 - sum * inverse_lengths_[a] * inverse_lengths_[b];
  }

  const cpu::DirectKernels& kernels_;
  std::span<const void* const> rows_;
  std::size_t columns_ = 0;
  bool euclidean_ = false;
  cpu::MeetRows meet_ = nullptr;
  std::uint32_t likely_first_ = 0;
  double relative_ = 0;
  double absolute_ = 0;
  std::vector<float> inverse_lengths_;
  std::vector<float> from_first_;
};

/// The row whose nearest other row is farthest, and the lowest on a tie. One must not vanish.
std::uint32_t most_isolated(const FloatRows& rows, const ExactGap& exact, ThreadTeam& team,
                            const Tick& tick);

/// Raises a bound that threads share, and returns it.
inline double raise_bar(std::atomic<double>& bar, double value) {
  double old = bar.load(std::memory_order_relaxed);
  while (old < value && !bar.compare_exchange_weak(old, value, std::memory_order_relaxed)) {
  }
  return std::max(old, value);
}

}  // namespace divgroup
