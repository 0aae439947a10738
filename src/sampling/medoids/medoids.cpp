#include "divgroup/medoids.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backend/device/choose_backend.hpp"
#include "backend/space.hpp"
#include "data/check_scores.hpp"
#include "data/normalise.hpp"
#include "data/while_unchanged.hpp"
#include "divgroup/error.hpp"
#include "sampling/farthest_first/resolution.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "sampling/medoids/device_medoids.hpp"
#include "sampling/medoids/medoid_search.hpp"
#include "support/options.hpp"
#include "support/progress.hpp"

namespace divgroup {
namespace {

/// The host's work for a point at an effort of 1, in multiply-adds.
constexpr double kHostWork = 3e5;

std::vector<CheckResult> check_both_steps(Backend& tested, Backend& baseline, const CheckSize& size,
                                          const Execution& execution) {
  std::vector<CheckResult> results = check_neighbours(tested, baseline, size, execution);
  for (const CheckResult& result : check_orders(tested, baseline, size, execution))
    results.push_back(result);
  return results;
}

std::size_t checked_k(const Space& space, const MedoidsOptions& options) {
  const std::size_t k = options.k.of(space.rows());
  const std::size_t points = space.points().size();
  if (space.rows() == 0) throw InputError("there are no rows to pick from");
  if (k <= points) return k;
  if (points == space.rows()) {
    throw InputError(
        fmt::format("{} is {}, but there are only {} rows", option::kK.name(), k, points));
  }
  throw InputError(fmt::format(
      "{} is {}, but only {} of the {} rows are not zero, and a zero row has no direction; pick "
      "fewer, or use {}",
      option::kK.name(), k, points, space.rows(), option::kMetric.choosing("Metric", "euclidean")));
}

std::vector<double> scores_of_points(const Space& space, std::span<const double> scores) {
  if (scores.empty()) return {};
  check_scores(scores, space.rows());
  const auto negative = std::ranges::find_if(scores, [](double score) { return score < 0; });
  if (negative != scores.end()) {
    throw InputError(fmt::format(
        "the score of row {} (counting from 0) is {}, but medoids multiplies gains by scores, so "
        "none may be negative; subtract the least, or take their exponentials",
        negative - scores.begin(), *negative));
  }
  std::vector<double> of_points;
  for (const std::uint32_t row : space.points().rows) of_points.push_back(scores[row]);
  return of_points;
}

/// Throws InputError if a far row blurs the picks, or the rows at large.
void check_resolved(const Space& space, std::span<const std::uint32_t> picks, Backend& backend) {
  const Points points = space.points();
  if (!points.euclidean()) return;
  for (const std::span<const std::uint32_t> some : {picks, points.rows})
    check_resolution(space, {.start = some, .assign = true}, std::nullopt, {}, backend);
}

double mean_distance(const Space& space, std::span<const Gap> gaps) {
  double mean = 0;
  for (const Gap gap : gaps) mean += space.distance(gap) / static_cast<double>(gaps.size());
  return mean;
}

double pair_products(const Points& points, double others) {
  return static_cast<double>(points.size() * points.stride) * others;
}

Cover cover_by(const Space& space, std::span<const std::uint32_t> picks, Backend& backend,
               const Execution& execution) {
  const Points points = space.points();
  const Tick tick = [&](auto /*done*/, auto /*total*/) {
    report_progress(execution, "assigning", 0, 0);
  };
  const Order order = order_points(backend, points, {.start = picks, .assign = true}, tick);
  Cover cover = {std::vector(space.rows(), kNoWord),
                 {},
                 mean_distance(space, backend.gaps_to(points, order.nearest, tick))};
  std::vector<std::uint32_t> sizes(points.size());
  for (std::size_t position = 0; position < points.size(); ++position) {
    cover.nearest[points.rows[position]] = points.rows[order.nearest[position]];
    ++sizes[order.nearest[position]];
  }
  for (const std::uint32_t pick : picks) cover.sizes.push_back(sizes[pick]);
  return cover;
}

/// `choose` gives the back end for a JobSize.
template <class Choose>
Medoids pick_medoids(const Space& space, const MedoidsOptions& options, const Choose& choose,
                     const Execution& execution) {
  options.check();
  const Points points = space.points();
  const std::size_t k = checked_k(space, options);
  const std::vector<double> scores = scores_of_points(space, options.scores);
  const double met = kColumnsMet * options.effort + static_cast<double>(options.assign ? k : 0);
  Backend& backend =
      choose(JobSize{pair_products(points, met), kHostWork * static_cast<double>(points.size())});

  const FoundMedoids found =
      find_medoids(backend, points, {k, scores, options.effort, options.seed, execution.threads},
                   progress_of(execution, "picking"));
  check_resolved(space, found.picks, backend);
  Medoids result = {{},
                    mean_distance(space, found.sampled_gaps),
                    mean_distance(space, found.random_gaps),
                    found.sampled_gaps.size(),
                    {}};
  for (const std::uint32_t pick : found.picks) result.picks.push_back(points.rows[pick]);
  if (options.assign) result.cover = cover_by(space, found.picks, backend, execution);
  return result;
}

}  // namespace

void MedoidsOptions::check() const {
  if (k.of(1) == 0) throw OptionError(fmt::format("{} must be at least 1", option::kK.name()));
  if (effort == 0) throw OptionError(fmt::format("{} must be at least 1", option::kEffort.name()));
}

Medoids medoids(const Vectors& vectors, const MedoidsOptions& options, const Execution& execution) {
  std::unique_ptr<Backend> backend;
  const auto choose = [&](const JobSize& size) -> Backend& {
    return *(backend = choose_backend(execution, size, check_both_steps));
  };
  return while_unchanged(&vectors, execution, [&](const Execution& watched) {
    return pick_medoids(Space(vectors, options.metric), options, choose, watched);
  });
}

Medoids medoids_with(Backend& backend, const Space& space, const MedoidsOptions& options,
                     const Execution& execution) {
  return pick_medoids(
      space, options, [&](const JobSize& /*size*/) -> Backend& { return backend; }, execution);
}

Medoids medoids_of_device_matrix(Backend& backend, const DeviceMatrix& matrix,
                                 const MedoidsOptions& options, const Execution& execution) {
  const MeasuredRows measured = backend.measure(matrix);
  const std::vector<double>& lengths = measured.lengths;
  for (std::size_t row = 0; row < lengths.size(); ++row) check_finite_row(row, lengths[row]);
  return medoids_with(backend, Space(matrix, measured, options.metric), options, execution);
}

Medoids medoids_on_gpu(const DeviceMatrix& matrix, const MedoidsOptions& options,
                       const Execution& execution) {
  check_matrix_shape(matrix.view.rows, matrix.view.columns);
  if (matrix.view.rows == 0) return medoids(Vectors(matrix.view.columns), options, execution);
  return medoids_of_device_matrix(*backend_holding(matrix, execution, check_both_steps), matrix,
                                  options, execution);
}

Cover cover_with(Backend& backend, const Space& space, std::span<const std::uint32_t> picks,
                 const Execution& execution) {
  if (picks.empty()) throw InputError("cover_of: there are no picks");
  std::vector<std::uint32_t> positions;
  std::vector<bool> seen(space.rows());
  for (const std::uint32_t row : picks) {
    if (positions.emplace_back(space.position_of(row)) == kNoWord)
      throw InputError(fmt::format("cover_of: row {} is zero, or past the last", row));
    if (seen[row]) throw InputError(fmt::format("cover_of: row {} is picked twice", row));
    seen[row] = true;
  }
  check_resolved(space, positions, backend);
  return cover_by(space, positions, backend, execution);
}

Cover cover_of(const Vectors& vectors, std::span<const std::uint32_t> picks, Metric metric,
               const Execution& execution) {
  const Space space(vectors, metric);
  const auto backend =
      choose_backend(execution, {pair_products(space.points(), static_cast<double>(picks.size()))},
                     check_both_steps);
  return while_unchanged(&vectors, execution, [&](const Execution& watched) {
    return cover_with(*backend, space, picks, watched);
  });
}

}  // namespace divgroup
