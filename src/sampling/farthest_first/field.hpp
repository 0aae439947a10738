#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sampling/farthest_first/candidates.hpp"

namespace divgroup {

/// The rows that the rounds pick from: one device's, or those of all the machines of a cluster.
class Field {
 public:
  Field() = default;
  Field(const Field&) = delete;
  Field& operator=(const Field&) = delete;
  virtual ~Field() = default;

  /// Takes rows out of the rounds: first the start, and then the copies.
  virtual void remove(std::span<const std::uint32_t> positions) = 0;

  /// As OrderEngine's.
  virtual std::vector<EqualPoint> equal_points() = 0;

  /// The start's picks, in one call or several.
  virtual void start_with(std::span<const Pick> picks) = 0;

  /// It has no candidates if no row is left to pick. At most `left` more picks are wanted.
  virtual Round next_round(std::size_t left) = 0;

  /// The last round's picks.
  virtual void add(std::span<const Pick> picks) = 0;

  /// By position, the rank of the nearest pick of each row that is still in the rounds.
  virtual std::vector<std::uint32_t> owners() = 0;

  /// Without `copies` and `rounds`.
  [[nodiscard]] virtual OrderWork work() const = 0;
};

}  // namespace divgroup
