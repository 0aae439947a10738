#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "divgroup/batch.hpp"
#include "support/random.hpp"

namespace divgroup::test {

/// A batch with its own memory. Its type, strides, metric, mask, scores, first picks and limit are
/// drawn at random, and so is each item's VectorShape. NaN lies under the mask and in the gaps.
struct RandomBatch {
  RandomBatch(Random& random, std::size_t items, std::size_t rows, std::size_t columns);
  RandomBatch(const RandomBatch&) = delete;
  RandomBatch& operator=(const RandomBatch&) = delete;

  /// The reference's picks, with kNoPick throughout an item that it refuses.
  [[nodiscard]] std::vector<std::int64_t> expected() const;

  /// The batch and the options of one item alone.
  [[nodiscard]] std::pair<BatchView, BatchOptions> only(std::size_t item) const;

  [[nodiscard]] std::string description() const;

  std::vector<std::byte> bytes;
  std::vector<std::uint8_t> mask;
  std::vector<float> scores;
  std::vector<std::int64_t> firsts;
  BatchView view;        ///< Into `bytes`.
  BatchOptions options;  ///< Into the others.
};

}  // namespace divgroup::test
