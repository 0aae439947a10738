#include "divgroup/distance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/device/choose_backend.hpp"
#include "backend/scoring.hpp"
#include "backend/space.hpp"
#include "data/check_scores.hpp"
#include "data/normalise.hpp"
#include "data/while_unchanged.hpp"
#include "divgroup/error.hpp"
#include "sampling/direct/direct_order.hpp"
#include "sampling/farthest_first/device_order.hpp"
#include "sampling/farthest_first/resolution.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "support/memory.hpp"
#include "support/options.hpp"
#include "support/progress.hpp"
#include "support/random.hpp"

namespace divgroup {
namespace {

/// The pairs that the first `picks` picks among `rows` rows compare.
std::uint64_t pairs_compared(std::uint64_t picks, std::uint64_t rows) {
  return picks * (2 * rows - picks) / 2;
}

void check(const OrderOptions& options, std::size_t rows) {
  check_diversity(options.diversity, !options.scores.empty() || rows == 0);
  if (!options.scores.empty()) check_scores(options.scores, rows);
  if (options.radius && !(*options.radius >= 0)) {
    throw InputError(
        fmt::format("{} is {}; it must be 0 or more", option::kRadius.name(), *options.radius));
  }
  if (options.first && *options.first >= rows) {
    throw InputError(fmt::format("{} is row {}, but there are only {} rows", option::kFirst.name(),
                                 *options.first, rows));
  }
  if (!options.start) return;
  if (options.first)
    throw OptionError(
        fmt::format("give {} or {}, not both", option::kFirst.name(), option::kStart.name()));
  if (options.start->empty()) {
    throw InputError(
        fmt::format("{} is empty; give at least one row, or leave it out", option::kStart.name()));
  }
  if (const std::uint32_t last = std::ranges::max(*options.start); last >= rows) {
    throw InputError(fmt::format("{} has row {}, but there are only {} rows", option::kStart.name(),
                                 last, rows));
  }
}

/// The best score, or else the seed's choice. There must be a point.
std::uint32_t first_position(const Points& points, const OrderOptions& options) {
  if (options.scores.empty())
    return static_cast<std::uint32_t>(Random(options.seed).below(points.size()));
  const auto score = [&](std::uint32_t row) { return options.scores[row]; };
  return static_cast<std::uint32_t>(std::ranges::max_element(points.rows, {}, score) -
                                    points.rows.begin());
}

/// The positions that the back end starts from, each once. Marks the start's rows in `taken`.
std::vector<std::uint32_t> starting_positions(const Space& space, const OrderOptions& options,
                                              std::vector<bool>& taken) {
  const std::size_t points = space.points().size();
  if (options.first) {
    const std::uint32_t position = space.position_of(*options.first);
    if (position != kNoWord) return {position};
    throw InputError(fmt::format("{} cannot be row {}: its vector is zero; choose another",
                                 option::kFirst.name(), *options.first));
  }
  std::vector<std::uint32_t> positions;
  if (!options.start) {
    if (points > 0) positions.push_back(first_position(space.points(), options));
    return positions;
  }
  for (const std::uint32_t row : *options.start) {
    const std::uint32_t position = space.position_of(row);
    if (!taken[row] && position != kNoWord) positions.push_back(position);
    taken[row] = true;
  }
  if (positions.empty() && points > 0) {
    throw InputError(fmt::format("every vector of {} is zero; add one that has a direction",
                                 option::kStart.name()));
  }
  return positions;
}

/// Gives the back end for a job of so many multiply-adds.
using ChooseBackend = std::function<std::unique_ptr<Backend>(double)>;

Coreset pick(const Space& space, const OrderOptions& options, bool assign,
             const ChooseBackend& choose, const Execution& execution) {
  check(options, space.rows());
  const Points points = space.points();
  std::vector<bool> taken(space.rows());
  std::vector<std::uint32_t> start = starting_positions(space, options, taken);

  Coreset result;
  const auto add = [&](std::uint32_t row, double distance) {
    result.picks.push_back(row);
    result.distances.push_back(distance);
  };
  const std::size_t limit = options.limit.of(space.rows());
  if (!options.start && limit == 0) start.clear();
  if (!options.start && !start.empty()) add(points.rows[start.front()], INFINITY);
  std::optional<Scoring> scoring;
  const double diversity = options.diversity.value_or(kDefaultDiversity);
  // At 1 the gaps decide, which are finer than their distances.
  if (!options.scores.empty() && diversity < 1) scoring.emplace(space, options.scores, diversity);
  const OrderTask task = {
      .start = start,
      .limit = std::min(limit - result.picks.size(), points.size() - start.size()),
      .radius = options.radius ? space.gap_within(*options.radius) : kNoGap,
      .assign = assign,
      .scoring = scoring ? &*scoring : nullptr};
  const std::uint64_t pairs = pairs_compared(start.size() + task.limit, points.size());
  const bool direct = space.is_here() && suits_direct_order(space, task) &&
                      (execution.device == Device::kAuto || execution.device == Device::kCpu);
  const auto backend =
      choose(direct ? 0 : static_cast<double>(pairs) * static_cast<double>(points.stride));

  if (assign) result.nearest.assign(space.rows(), kNoWord);
  if (!start.empty() && (task.limit > 0 || assign)) {
    if (!direct && backend->codes_on_host())
      check_memory_for_rows("ordering", points.size(), points.stride + kOrderRowBytes);
    const Tick tick = [&](std::uint64_t done, std::uint64_t /*total*/) {
      report_progress(execution, "ordering", pairs_compared(start.size() + done, points.size()),
                      pairs);
    };
    const Order order =
        direct ? order_directly(space, task, cpu::chosen_kernels(), execution.threads, tick)
               : order_points(*backend, points, task, tick);
    if (points.euclidean()) check_resolution(space, task, options.radius, order, *backend);
    if (order.work.fell_back) {
      warn(execution,
           "the GPU's tensor cores got a product wrong, so cuBLAS did the work again; please "
           "report the output of " +
               option::checking_devices());
    }
    result.picks.reserve(order.picks.size() + 1);
    result.distances.reserve(order.picks.size() + 1);
    for (std::size_t i = 0; i < order.picks.size(); ++i) {
      add(points.rows[order.picks[i]], space.distance(order.gaps[i]));
    }
    for (std::size_t position = 0; position < order.nearest.size(); ++position) {
      result.nearest[points.rows[position]] = points.rows[order.nearest[position]];
    }
  }
  if (options.radius || points.size() == space.rows()) return result;
  for (std::uint32_t row = 0; row < space.rows() && result.picks.size() < limit; ++row) {
    if (!taken[row] && space.position_of(row) == kNoWord) add(row, NAN);
  }
  return result;
}

Coreset pick(const Vectors& vectors, const OrderOptions& options, bool assign,
             const Execution& execution) {
  const auto choose = [&](double multiply_adds) {
    // A GPU is waited for once in each wake, and the host ranks its picks.
    const auto picks =
        static_cast<double>(std::min(options.limit.of(vectors.size()), vectors.size()));
    const auto bytes = static_cast<double>(4 * vectors.size() * vectors.stride());
    return choose_backend(execution, vectors,
                          {multiply_adds, 1e4 * picks, 100 + picks / 3000, bytes}, check_orders);
  };
  return while_unchanged(&vectors, execution, [&](const Execution& watched) {
    return pick(Space(vectors, options.metric), options, assign, choose, watched);
  });
}

}  // namespace

std::vector<std::uint32_t> farthest_first(const Vectors& vectors, const OrderOptions& options,
                                          const Execution& execution) {
  return pick(vectors, options, false, execution).picks;
}

Coreset coreset(const Vectors& vectors, const OrderOptions& options, const Execution& execution) {
  return pick(vectors, options, options.assign, execution);
}

Coreset coreset_with(std::unique_ptr<Backend> backend, const Space& space,
                     const OrderOptions& options, const Execution& execution) {
  return pick(
      space, options, options.assign, [&](double /*multiply_adds*/) { return std::move(backend); },
      execution);
}

Coreset order_device_matrix(std::unique_ptr<Backend> backend, const DeviceMatrix& matrix,
                            const OrderOptions& options, const Execution& execution) {
  const MeasuredRows measured = backend->measure(matrix);
  const std::vector<double>& lengths = measured.lengths;
  for (std::size_t row = 0; row < lengths.size(); ++row) check_finite_row(row, lengths[row]);
  return coreset_with(std::move(backend), Space(matrix, measured, options.metric), options,
                      execution);
}

Coreset coreset_on_gpu(const DeviceMatrix& matrix, const OrderOptions& options,
                       const Execution& execution) {
  check_matrix_shape(matrix.view.rows, matrix.view.columns);
  if (matrix.view.rows == 0) return coreset(Vectors(matrix.view.columns), options, execution);
  return order_device_matrix(backend_holding(matrix, execution, check_orders), matrix, options,
                             execution);
}

}  // namespace divgroup
