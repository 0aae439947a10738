#include <algorithm>

#include "sampling/cluster/cluster_points.hpp"
#include "sampling/cluster/column_messages.hpp"
#include "sampling/medoids/medoid_search.hpp"

namespace divgroup {
namespace {

/// The most values of sums that the client asks for at once.
constexpr std::size_t kSumsAtOnce = 1 << 24;

/// The workers add up their members of each column, the client adds those sums, and the workers
/// list their points' neighbours among the means. Sums are whole numbers, so any cut gives the
/// same.
class ClusterFinder final : public NeighbourFinder {
 public:
  ClusterFinder(const ClusterPoints& points, Precision precision, const Pulse& pulse)
      : points_(points),
        link_(points.link),
        precision_(precision),
        pulse_(pulse),
        stride_(round_up(points.format.columns, 4)) {
    link_.begin_job(points.split.holders());
    link_.tell(Topic::kBeginNeighbours, [this, centre = find_centre()](Letter& letter) {
      points_.write_format(letter, kColumnsMet);
      letter.all.put(precision_);
      letter.all.put_list(centre);
    });
    link_.ask(Topic::kScales, [](Letter&) {}, points.reader_into(scales_));
  }

  [[nodiscard]] std::span<const RowScale> scales() const override { return scales_; }

  void find(const ColumnSets& columns, const NeighbourTask& task,
            std::span<NeighbourKey> keys) override {
    MessageWriter means;
    for (std::size_t first = 0; first < columns.size();) first = write_means(columns, first, means);
    pulse_();
    const std::vector<Split::Routed> routed = points_.split.route(task.points);
    const auto write = [&](Letter& letter) {
      letter.all.put(task.probes, task.length);
      letter.all.put_list(columns.starts);
      letter.all.put_each(means.bytes());
      for (std::size_t worker = 0; worker < routed.size(); ++worker) {
        const auto& [locals, places] = routed[worker];
        const bool all = locals.size() == points_.split.size(worker) &&
                         std::ranges::adjacent_find(locals, std::greater_equal()) == locals.end();
        MessageWriter& to = letter.each[worker];
        to.put_list(std::span(locals).first(all ? 0 : locals.size()));
        to.put(places.size() * task.probes);
        for (const std::size_t place : places)
          to.put_each(task.panels.subspan(place * task.probes, task.probes));
      }
    };
    link_.ask(Topic::kFind, write, [&](std::size_t worker, MessageReader& answer) {
      for (const std::size_t place : routed[worker].places)
        answer.get_each(keys.subspan(place * task.length, task.length));
    });
  }

 private:
  /// One worker's members of some columns.
  struct Share {
    std::vector<std::uint32_t> columns;
    std::vector<std::uint32_t> starts = {0};
    std::vector<std::uint32_t> members;
  };

  [[nodiscard]] std::vector<std::int32_t> find_centre() const {
    const MedianSample sample(points_.rows.size());
    std::vector<std::uint32_t> positions(sample.size);
    for (std::size_t at = 0; at < sample.size; ++at)
      positions[at] = static_cast<std::uint32_t>(at * sample.step);
    return median_point(PlacedRows(points_.format, points_.fetch(positions)).all_alike());
  }

  /// Writes the columns from `first` on, as many as it takes at once, and returns their end.
  std::size_t write_means(const ColumnSets& columns, std::size_t first, MessageWriter& to) {
    pulse_();
    std::vector<Share> shares(points_.split.workers());
    std::size_t end = first;
    for (std::size_t parts = 0;
         end < columns.size() && std::max(parts, end - first) * stride_ < kSumsAtOnce; ++end) {
      for (const std::uint32_t member : columns[end]) {
        const Home home = points_.split.home_of(member);
        Share& share = shares[home.worker];
        if (share.columns.empty() || share.columns.back() != end) {
          share.columns.push_back(static_cast<std::uint32_t>(end));
          share.starts.push_back(share.starts.back());
          ++parts;
        }
        share.members.push_back(home.local);
        ++share.starts.back();
      }
    }
    const LargeVector<std::int64_t> sums = add_up(shares, first, end);
    std::vector<float> mean(stride_);
    for (std::size_t column = first; column < end; ++column) {
      const auto sum = std::span(sums).subspan((column - first) * stride_, stride_);
      if (travels_as_codes(columns.count(column), precision_)) {
        write_as_codes(sum, column_weight(scales_[columns[column].front()].scale), to);
      } else if (columns.count(column) > 0) {
        write_mean(sum, columns.count(column), mean.data());
        to.put_each(mean);
      }
    }
    return end;
  }

  LargeVector<std::int64_t> add_up(std::span<const Share> shares, std::size_t first,
                                   std::size_t end) {
    LargeVector<std::int64_t> sums((end - first) * stride_, 0);
    std::vector<std::int64_t> part(stride_);
    const auto write = [&](Letter& letter) {
      for (std::size_t worker = 0; worker < shares.size(); ++worker) {
        letter.each[worker].put_list(shares[worker].starts);
        letter.each[worker].put_list(shares[worker].members);
      }
    };
    link_.ask(Topic::kSums, write, [&](std::size_t worker, MessageReader& answer) {
      const Share& share = shares[worker];
      for (std::size_t at = 0; at < share.columns.size(); ++at) {
        const auto sum = std::span(sums).subspan((share.columns[at] - first) * stride_, stride_);
        if (travels_as_codes(share.starts[at + 1] - share.starts[at], precision_)) {
          add_from_codes(answer, sum);
        } else {
          answer.get_each(std::span(part));
          std::ranges::transform(sum, part, sum.begin(), std::plus());
        }
      }
    });
    return sums;
  }

  const ClusterPoints& points_;
  ClusterLink& link_;
  Precision precision_;
  const Pulse& pulse_;
  std::size_t stride_;
  std::vector<RowScale> scales_;
};

}  // namespace

std::unique_ptr<NeighbourFinder> make_cluster_finder(const ClusterPoints& points,
                                                     Precision precision, const Pulse& pulse) {
  return std::make_unique<ClusterFinder>(points, precision, pulse);
}

}  // namespace divgroup
