#include "sampling/cluster/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "backend/device/choose_backend.hpp"
#include "backend/scoring.hpp"
#include "sampling/coverage/coverage_by.hpp"
#include "sampling/farthest_first/device_order.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "sampling/medoids/device_medoids.hpp"
#include "support/memory.hpp"
#include "support/progress.hpp"

namespace divgroup {
namespace {

/// The least that the client keeps of a row: its length and its number.
constexpr std::size_t kClientRowBytes = 12;

ClusterLink checked_link(const ClusterMatrix& matrix, const Execution& execution) {
  for (const ClusterMatrix::Chunk& chunk : matrix.chunks)
    check_matrix_shape(chunk.rows, matrix.columns);
  check_matrix_shape(matrix.rows(), matrix.columns);
  if (execution.device == Device::kReference)
    throw OptionError("the reference does not run on a cluster; choose another device");
  check_memory_for_rows("being the client for", matrix.rows(), kClientRowBytes);
  return {matrix, execution};
}

RowFormat format_of(const ClusterMatrix& matrix, Metric metric, const ClusterLink& link) {
  RowFormat format = {matrix.type, matrix.columns, metric == Metric::kEuclidean};
  const std::uint32_t first = 0;
  if (format.euclidean && matrix.rows() > 0) format.first_row = link.fetch({&first, 1});
  return format;
}

/// Under cosine, a length only tells whether its row is zero.
MeasuredRows measure_on_workers(const ClusterLink& link, const RowFormat& format,
                                const Execution& execution) {
  const Split& rows = link.rows();
  report_progress(execution, "normalising", 0, rows.size());
  MeasuredRows measured = {std::vector<double>(rows.size(), 1), {}};
  Vectors::Detail& detail = measured.detail;
  detail.signatures.resize(format.euclidean ? rows.size() : 0);
  detail.lengths.resize(detail.signatures.size());
  const auto read = [&](std::size_t worker, MessageReader& answer) {
    if (const auto held = answer.get<std::size_t>(); held != rows.size(worker)) {
      throw InputError(fmt::format("worker {} holds {} rows, but its chunks are said to have {}",
                                   worker, held, rows.size(worker)));
    }
    if (!format.euclidean) {
      for (const std::uint32_t row : answer.get_list<std::uint32_t>())
        measured.lengths[rows.index_of(worker, row)] = 0;
      return;
    }
    detail.whole &= answer.get<bool>();
    detail.float32 &= answer.get<bool>();
    if (!answer.get<bool>()) detail.lengths = std::vector<double>();  // a row is far from the first
    const auto get = [&](auto run) { answer.get_each(run); };
    rows.for_each_run(worker, std::span(measured.lengths), get);
    rows.for_each_run(worker, std::span(detail.signatures), get);
    if (!detail.lengths.empty()) rows.for_each_run(worker, std::span(detail.lengths), get);
  };
  link.ask_aside(
      rows.holders(), Topic::kMeasure, [&](Letter& letter) { format.write(letter.all); }, read);
  return measured;
}

ClusterPoints points_on_workers(const ClusterMatrix& matrix, ClusterLink& link, RowFormat format,
                                const Space& space) {
  const Points points = space.points();
  format.centred = points.from_first_row;
  format.exponent = space.ruler().exponent;
  std::vector<ClusterMatrix::Chunk> chunks = matrix.chunks;
  auto next = points.rows.begin();
  std::size_t end = 0;
  for (ClusterMatrix::Chunk& chunk : chunks) {
    const auto first =
        std::exchange(next, std::lower_bound(next, points.rows.end(), end += chunk.rows));
    chunk.rows = static_cast<std::size_t>(next - first);
  }
  return {link, std::move(format), points.rows, Split(chunks)};
}

/// Some rows on the client, under the numbers that they have in the matrix.
class FetchedRows {
 public:
  FetchedRows(const ClusterPoints& points, std::span<const std::uint32_t> rows)
      : placed_(points.format, points.link.fetch(rows)),
        directions_(placed_.points().directions),
        in_place_(*directions_.in_place),
        lengths_(points.link.rows().size()) {
    std::vector<std::uint32_t>& chosen = in_place_.chosen.emplace(lengths_.size(), kNoWord);
    for (std::uint32_t at = 0; at < rows.size(); ++at) {
      chosen[rows[at]] = at;
      lengths_[rows[at]] = directions_.lengths[at];
    }
    directions_.in_place = &in_place_;
    directions_.lengths = lengths_.data();
  }

  [[nodiscard]] const Directions& directions() const { return directions_; }

 private:
  PlacedRows placed_;
  Directions directions_;
  RowsInPlace in_place_;
  std::vector<double> lengths_;
};

class ClusterBackend final : public Backend {
 public:
  ClusterBackend(const ClusterPoints& points, const Execution& execution)
      : points_(points),
        threads_(execution.threads),
        host_(choose_backend({Device::kCpu, threads_})) {}

  /// An order of a few of the points is made on the client.
  Order order(const Points& points, const OrderTask& task, RunRounds rounds,
              const Tick& tick) override {
    if (points.size() < points_.rows.size()) {
      const FetchedRows fetched(points_, points.rows);
      Points here = points;
      here.directions = fetched.directions();
      return host_->order(here, task, rounds, tick);
    }
    Pulse pulse(tick, task.limit);
    ThreadTeam team(threads_);
    const auto field =
        make_cluster_field(points_, plan_of(task, points.size()), *host_, team, pulse);
    return order_field(*field, points.size(), task, pulse);
  }

  void find_neighbours(const Points& /*points*/, Precision precision, const NeighbourJob& job,
                       ThreadTeam& /*team*/, const Tick& tick) override {
    const Pulse pulse(tick, 0);
    job(*make_cluster_finder(points_, precision, pulse), pulse);
  }

  std::vector<Gap> gaps_to(const Points& /*points*/, std::span<const std::uint32_t> others,
                           const Tick& tick) override {
    tick(0, 0);
    std::vector<std::uint32_t> guest_of(others.size(), kNone);
    std::vector<std::uint32_t> guests;
    for (const std::uint32_t other : others) {
      if (guest_of[other] != kNone) continue;
      guest_of[other] = static_cast<std::uint32_t>(guests.size());
      guests.push_back(other);
    }
    const auto write = [&](Letter& letter) {
      points_.write_format(letter, 1);
      letter.all.put_list(points_.fetch(guests));
      for (std::size_t worker = 0; worker < letter.each.size(); ++worker) {
        points_.split.for_each_run(worker, others, [&](auto run) {
          for (const std::uint32_t other : run) letter.each[worker].put(guest_of[other]);
        });
      }
    };
    std::vector<Gap> gaps;
    points_.link.begin_job(points_.split.holders());
    points_.link.ask(Topic::kGaps, write, points_.reader_into(gaps));
    return gaps;
  }

  // Groupings are not made on a cluster.
  std::vector<Nomination> scan(const ScanInput& input, const Tick& tick) override {
    return host_->scan(input, tick);
  }
  void shortlist(const ShortlistTask& task, std::span<Listing> listings,
                 ThreadTeam& team) override {
    host_->shortlist(task, listings, team);
  }
  void least_tile_costs(const TileCostTask& task, std::span<double> least) override {
    host_->least_tile_costs(task, least);
  }

 private:
  const ClusterPoints& points_;
  unsigned threads_;
  std::unique_ptr<Backend> host_;
};

}  // namespace

MeasuredCluster::MeasuredCluster(const ClusterMatrix& matrix, Metric metric,
                                 const Execution& execution)
    : execution_(execution),
      link_(checked_link(matrix, execution_)),
      format_(format_of(matrix, metric, link_)),
      measured_(measure_on_workers(link_, format_, execution)),
      space_(measured_.lengths, measured_.detail, matrix.columns, metric),
      points_(points_on_workers(matrix, link_, format_, space_)) {}

Coreset MeasuredCluster::coreset(const OrderOptions& options) {
  return coreset_with(std::make_unique<ClusterBackend>(points_, execution_), space_, options,
                      execution_);
}

Medoids MeasuredCluster::medoids(const MedoidsOptions& options) {
  ClusterBackend backend(points_, execution_);
  return medoids_with(backend, space_, options, execution_);
}

Cover MeasuredCluster::cover(std::span<const std::uint32_t> picks) {
  ClusterBackend backend(points_, execution_);
  return cover_with(backend, space_, picks, execution_);
}

Coverage MeasuredCluster::coverage(std::span<const std::uint32_t> picks,
                                   const CoverageOptions& options) {
  std::optional<FetchedRows> fetched;
  return coverage_by(space_, picks, options, execution_, [&](std::span<const std::uint32_t> rows) {
    return fetched.emplace(points_, rows).directions();
  });
}

Coreset coreset_on_cluster(const ClusterMatrix& matrix, const OrderOptions& options,
                           const Execution& execution) {
  return MeasuredCluster(matrix, options.metric, execution).coreset(options);
}

Medoids medoids_on_cluster(const ClusterMatrix& matrix, const MedoidsOptions& options,
                           const Execution& execution) {
  options.check();
  return MeasuredCluster(matrix, options.metric, execution).medoids(options);
}

Cover cover_on_cluster(const ClusterMatrix& matrix, std::span<const std::uint32_t> picks,
                       Metric metric, const Execution& execution) {
  return MeasuredCluster(matrix, metric, execution).cover(picks);
}

}  // namespace divgroup
