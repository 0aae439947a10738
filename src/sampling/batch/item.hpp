#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "backend/batch_task.hpp"
#include "divgroup/execution.hpp"

namespace divgroup {

/// What a batch asks of one item. *Positions* count the rows that the mask keeps.
struct BatchItem {
  /// Throws InputError for a score that is not finite, or a first row that is not kept.
  void load(const BatchTask& task, std::size_t item);

  /// The best score, or else the lowest position, for which `is_point` holds; or kNoWord.
  template <class IsPoint>
  [[nodiscard]] std::uint32_t default_first(const IsPoint& is_point) const {
    std::uint32_t best = kNoWord;
    for (std::uint32_t position = 0; position < rows.size(); ++position) {
      if (best != kNoWord && scores.empty()) break;
      if ((best == kNoWord || scores[position] > scores[best]) && is_point(position))
        best = position;
    }
    return best;
  }

  /// The rows that are kept. Throws InputError for NaN or infinity.
  [[nodiscard]] Vectors copy(const Execution& execution) const;

  /// Throws an InputError that names the item.
  [[noreturn]] void refuse(const std::string& problem) const;

  std::size_t index = 0;
  MatrixView matrix;
  std::vector<std::uint32_t> rows;  ///< By position.
  std::vector<double> scores;       ///< By position, if there are any.
  std::uint32_t given_first = 0;    ///< A position, under FirstPick::kGiven.
};

/// The item's picks as positions, from farthest_first() on a copy of its rows. It takes any item,
/// and words every refusal of its values.
std::vector<std::uint32_t> order_copy(const BatchTask& task, const BatchItem& item,
                                      const Execution& execution);

}  // namespace divgroup
