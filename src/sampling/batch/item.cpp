#include "sampling/batch/item.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/standings.hpp"
#include "data/matrix_rows.hpp"
#include "divgroup/error.hpp"
#include "sampling/direct/direct_order.hpp"
#include "sampling/farthest_first/resolution.hpp"
#include "support/options.hpp"
#include "support/progress.hpp"

namespace divgroup {
namespace {

std::uint32_t plain_isolated(const Points& points, const Tick& tick) {
  Standing best;
  for (std::uint32_t a = 0; a < points.size(); ++a) {
    tick(a, points.size());
    Gap least = kFarthest;
    for (std::uint32_t b = 0; b < points.size(); ++b) {
      if (b != a) least = std::min(least, plain_gap(points, a, b));
    }
    if (least > best.gap) best = {least, a};
  }
  return best.position;
}

}  // namespace

void BatchItem::refuse(const std::string& problem) const {
  throw InputError(fmt::format("in item {} of the batch (counting from 0), {}", index, problem));
}

void BatchItem::load(const BatchTask& task, std::size_t item) {
  index = item;
  matrix = task.item(item);
  rows.resize(matrix.rows);
  std::size_t kept = 0;
  for (std::uint32_t row = 0; row < matrix.rows; ++row) {
    rows[kept] = row;
    kept += task.keeps(item, row) ? 1 : 0;
  }
  rows.resize(kept);

  if (task.scores.data != nullptr) {
    scores.resize(matrix.rows);
    load_row(task.scores, item, scores.data());
    for (std::size_t position = 0; position < kept; ++position) {
      scores[position] = scores[rows[position]];
      if (std::isfinite(scores[position])) continue;
      refuse(fmt::format("the score of row {} is {}; give a finite one, or mask the row",
                         rows[position], scores[position]));
    }
    scores.resize(kept);
  }

  if (task.first_pick != FirstPick::kGiven) return;
  const std::int64_t first = task.first_of(item);
  if (first < 0 || std::cmp_greater_equal(first, matrix.rows)) {
    refuse(fmt::format("{} is row {}, but an item has {} rows, counted from 0",
                       option::kFirst.name(), first, matrix.rows));
  }
  if (!task.keeps(item, first))
    refuse(fmt::format("{} is row {}, which is masked", option::kFirst.name(), first));
  given_first = static_cast<std::uint32_t>(std::ranges::lower_bound(rows, first) - rows.begin());
}

Vectors BatchItem::copy(const Execution& execution) const {
  Vectors vectors(matrix.columns);
  vectors.reserve(rows.size());
  try {
    for (std::size_t begin = 0, end = 0; begin < rows.size(); begin = end) {
      while (end < rows.size() && rows[end] - rows[begin] == end - begin) ++end;
      vectors.append(rows_of(matrix, rows[begin], end - begin), execution);
    }
  } catch (const InputError&) {  // it counts only the rows that are kept
    std::vector<double> values(matrix.columns);
    for (const std::uint32_t row : rows) {
      load_row(matrix, row, values.data());
      if (std::ranges::all_of(values, [](double x) { return std::isfinite(x); })) continue;
      refuse(fmt::format("row {} holds NaN or infinity; mend or mask it", row));
    }
    throw;
  }
  return vectors;
}

std::vector<std::uint32_t> order_copy(const BatchTask& task, const BatchItem& item,
                                      const Execution& execution) {
  const Vectors vectors = item.copy(execution);
  for (std::size_t position = 0; task.euclidean && position < vectors.size(); ++position) {
    if (std::isfinite(vectors.length(position)) || !vectors.detail().lengths.empty()) continue;
    item.refuse(fmt::format("row {} is too long for a float64 to hold; scale the batch down",
                            item.rows[position]));
  }
  OrderOptions options = {.limit = task.limit,
                          .metric = task.euclidean ? Metric::kEuclidean : Metric::kCosine,
                          .scores = item.scores};
  if (!item.scores.empty()) options.diversity = task.diversity;
  const auto is_point = [&](std::uint32_t at) { return task.euclidean || !vectors.is_missing(at); };
  if (const std::uint32_t first = item.default_first(is_point); first != kNoWord)
    options.first = first;
  if (task.first_pick == FirstPick::kGiven) {
    if (!is_point(item.given_first)) {
      item.refuse(fmt::format("{} cannot be row {}: its vector is zero; choose another",
                              option::kFirst.name(), item.rows[item.given_first]));
    }
    options.first = item.given_first;
  } else if (task.first_pick == FirstPick::kIsolated && options.first) {
    const Space space(vectors, options.metric);
    const Tick tick = progress_of(execution, "ordering");
    options.first =
        space.points()
            .rows[execution.device == Device::kReference
                      ? plain_isolated(space.points(), tick)
                      : most_isolated(space, cpu::chosen_kernels(), execution.threads, tick)];
  }
  try {
    return farthest_first(vectors, options, execution);
  } catch (const Unresolved& error) {
    item.refuse(fmt::format(
        "row {} lies so far from other rows that Euclidean distances below {:.3g} cannot be told "
        "apart, and the order needs them; mask the far rows, or lower the limit",
        item.rows[error.far_row], error.resolution));
  }
}

}  // namespace divgroup
