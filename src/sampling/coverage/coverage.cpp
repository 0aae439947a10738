#include "divgroup/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "backend/device/choose_backend.hpp"
#include "backend/simd.hpp"
#include "backend/space.hpp"
#include "data/while_unchanged.hpp"
#include "divgroup/error.hpp"
#include "sampling/coverage/coverage_by.hpp"
#include "sampling/coverage/principal_plane.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "support/progress.hpp"
#include "support/random.hpp"
#include "support/scramble.hpp"

namespace divgroup {
namespace {

using Positions = std::vector<std::uint32_t>;

constexpr std::size_t kPicksAtOnce = 4096;

/// Different positions below `size`, in random order.
Positions draw_positions(Random& random, std::size_t size, std::size_t count) {
  Positions all(size);
  std::iota(all.begin(), all.end(), 0);
  for (std::size_t at = 0; at < count; ++at) std::swap(all[at], all[at + random.below(size - at)]);
  all.resize(count);
  return all;
}

/// Appends the positions of those rows that have a vector and are not yet `seen`.
void add_positions(const Space& space, std::span<const std::uint32_t> rows, std::vector<bool>& seen,
                   Positions& positions) {
  for (const std::uint32_t row : rows) {
    if (row >= space.rows()) {
      throw InputError(
          fmt::format("row {} is picked, but there are only {} rows", row, space.rows()));
    }
    const std::uint32_t position = space.position_of(row);
    if (position != kNoWord && !seen[row]) positions.push_back(position);
    seen[row] = true;
  }
}

/// Each sampled point's gap to its nearest pick, as picks are added.
class SampleGaps {
 public:
  /// The sample's positions rise.
  SampleGaps(const Space& space, const Points& points, std::span<const std::uint32_t> sample,
             Backend& backend)
      : space_(space),
        points_(points),
        sample_(sample),
        backend_(backend),
        gaps_(sample.size(), kFarthest) {}

  /// An order of the sample and these picks alone, which starts from them, says which is nearest.
  void add(std::span<const std::uint32_t> picks) {
    Positions start(picks.begin(), picks.end());
    std::ranges::sort(start);
    Positions members;
    std::ranges::set_union(sample_, start, std::back_inserter(members));
    const auto place_of = [&](std::uint32_t position) {
      return static_cast<std::uint32_t>(std::ranges::lower_bound(members, position) -
                                        members.begin());
    };
    std::ranges::transform(start, start.begin(), place_of);

    const Points& all = points_;
    std::vector<std::uint32_t> rows;
    std::vector<double> factors;
    for (const std::uint32_t position : members) {
      rows.push_back(all.rows[position]);
      if (all.euclidean()) factors.push_back(all.factors[position]);
    }
    const Order order = order_points(backend_, {all.directions, all.stride, rows, factors},
                                     {.start = start, .assign = true}, [](auto, auto) {});
    for (std::size_t at = 0; at < sample_.size(); ++at) {
      const std::uint32_t nearest = members[order.nearest[place_of(sample_[at])]];
      gaps_[at] = std::min(gaps_[at], gap_between(sample_[at], nearest));
    }
  }

  [[nodiscard]] Coverage::Distances distances() const {
    Coverage::Distances found;
    for (const Gap gap : gaps_) {
      const double distance = space_.distance(gap);
      found.mean += distance / static_cast<double>(gaps_.size());
      found.worst = std::max(found.worst, distance);
    }
    return found;
  }

 private:
  [[nodiscard]] Gap gap_between(std::uint32_t a, std::uint32_t b) const {
    return cpu::gap_between(cpu::chosen_kernels(), points_, a, b);
  }

  const Space& space_;
  const Points& points_;
  std::span<const std::uint32_t> sample_;
  Backend& backend_;
  std::vector<Gap> gaps_;
};

std::vector<Coverage::Step> measure_steps(const Space& space, const Points& points,
                                          const Positions& sample,
                                          std::span<const std::uint32_t> picked,
                                          std::span<const std::uint32_t> random,
                                          Execution execution) {
  // These many small products would not repay their trips to a GPU.
  if (execution.device != Device::kReference) execution.device = Device::kCpu;
  const auto backend = choose_backend(execution);
  SampleGaps to_picked(space, points, sample, *backend);
  SampleGaps to_random(space, points, sample, *backend);
  std::vector<Coverage::Step> steps;
  for (std::size_t done = 0; done < picked.size();) {
    const std::size_t end = std::min(picked.size(), done + 1 + done / 4);
    while (done < end) {
      report_progress(execution, "measuring coverage", done, picked.size());
      const std::size_t count = std::min(kPicksAtOnce, end - done);
      to_picked.add(picked.subspan(done, count));
      to_random.add(random.subspan(done, count));
      done += count;
    }
    steps.push_back({done, to_picked.distances(), to_random.distances()});
  }
  return steps;
}

}  // namespace

Coverage coverage_by(const Space& space, std::span<const std::uint32_t> picks,
                     const CoverageOptions& options, const Execution& execution,
                     const FetchRows& fetch) {
  Points points = space.points();
  Coverage coverage;
  coverage.metric = options.metric;
  coverage.rows = points.size();

  Positions picked;
  std::vector<bool> seen(space.rows());
  add_positions(space, options.start, seen, picked);
  coverage.started = picked.size();
  add_positions(space, picks, seen, picked);
  if (picked.empty()) return coverage;

  // The same seed may have chosen the picks, and the sample must not repeat those draws.
  Random random(scramble(~options.seed));
  Positions sample = draw_positions(random, points.size(), std::min(options.sample, points.size()));
  std::ranges::sort(sample);
  const Positions rivals = draw_positions(random, points.size(), picked.size());
  if (fetch) {
    std::vector<std::uint32_t> rows;
    for (const Positions& some : {sample, picked, rivals}) {
      for (const std::uint32_t position : some) rows.push_back(points.rows[position]);
    }
    points.directions = fetch(rows);
  }
  coverage.steps = measure_steps(space, points, sample, picked, rivals, execution);

  const PrincipalPlane plane(points, sample, execution);
  coverage.x_share = plane.share(0);
  coverage.y_share = plane.share(1);
  for (const std::uint32_t position : sample) coverage.sample.push_back(plane.dot(position));
  const auto fresh = std::span(picked).subspan(coverage.started);
  for (const std::uint32_t position : fresh.first(std::min(options.drawn, fresh.size()))) {
    const std::uint32_t row = coverage.picks.emplace_back(plane.dot(position)).row;
    coverage.names.push_back(options.words != nullptr ? std::string((*options.words)[row])
                                                      : std::to_string(row));
  }
  return coverage;
}

Coverage measure_coverage(const Vectors& vectors, std::span<const std::uint32_t> picks,
                          const CoverageOptions& options, const Execution& execution) {
  if (options.sample == 0) throw OptionError("CoverageOptions::sample must be at least 1");
  if (options.words != nullptr && options.words->size() != vectors.size()) {
    throw InputError(
        fmt::format("there are {} words for {} rows", options.words->size(), vectors.size()));
  }
  return while_unchanged(&vectors, execution, [&](const Execution& watched) {
    return coverage_by(Space(vectors, options.metric), picks, options, watched);
  });
}

}  // namespace divgroup
