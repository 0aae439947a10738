#include "backend/reference/plain_neighbours.hpp"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "backend/order_engine.hpp"

namespace divgroup {
namespace {

class PlainFinder final : public NeighbourFinder {
 public:
  PlainFinder(const Points& points, Precision precision, const Pulse& pulse)
      : precision_(precision), stride_(points.stride), pulse_(pulse) {
    std::vector<std::vector<float>> values(points.size(), std::vector<float>(stride_));
    for (std::size_t at = 0; at < stride_; ++at) {
      const auto value = [&](std::size_t position) { return points.coordinate(position, at); };
      const std::int32_t centre = sample_median(points.size(), value);
      for (std::size_t position = 0; position < points.size(); ++position)
        values[position][at] = seen_from(centre, value(position));
    }
    for (std::vector<float>& row : values)
      scales_.push_back(points_.emplace_back(held(std::move(row))).scale);
  }

  [[nodiscard]] std::span<const RowScale> scales() const override { return scales_; }

  void find(const ColumnSets& sets, const NeighbourTask& task,
            std::span<NeighbourKey> keys) override {
    std::vector<Held> columns(sets.size());
    for (std::size_t column = 0; column < sets.size(); ++column)
      columns[column] = mean_of(sets[column]);
    for (std::size_t index = 0; index < task.points.size(); ++index) {
      pulse_();
      std::vector<NeighbourKey> best(kPanelColumns, kNoNeighbour);
      for (std::size_t probe = 0; probe < task.probes; ++probe) {
        const std::uint32_t panel = task.panels[index * task.probes + probe];
        for (std::size_t place = 0; panel != kNone && place < kPanelColumns; ++place) {
          const float squared =
              between(points_[task.points[index]], columns[panel * kPanelColumns + place]);
          best[place] = std::min(best[place],
                                 neighbour_key(std::bit_cast<std::int32_t>(squared), probe, place));
        }
      }
      std::ranges::sort(best);
      std::copy_n(best.begin(), task.length, &keys[index * task.length]);
    }
  }

 private:
  struct Held {
    std::vector<float> values;  ///< Under kCodes, the codes.
    RowScale scale;
  };

  [[nodiscard]] static std::int32_t product(const std::vector<float>& a,
                                            const std::vector<float>& b) {
    std::int32_t sum = 0;
    for (std::size_t at = 0; at < a.size(); ++at) sum += static_cast<std::int32_t>(a[at] * b[at]);
    return sum;
  }

  [[nodiscard]] Held held(std::vector<float> values) const {
    if (precision_ == Precision::kFloats) return {std::move(values), {1, 0}};
    float largest = 0;
    for (const float value : values) largest = std::max(largest, std::abs(value));
    const float factor = neighbour_factor(largest);
    for (float& value : values) value = code_of(value, factor);
    const RowScale scale = row_scale(factor, product(values, values));
    return {std::move(values), scale};
  }

  [[nodiscard]] Held mean_of(std::span<const std::uint32_t> members) const {
    if (members.empty()) return {};
    std::vector<std::int64_t> sum(stride_);
    for (const std::uint32_t member : members) {
      for (std::size_t at = 0; at < stride_; ++at)
        sum[at] += static_cast<std::int64_t>(points_[member].values[at]) *
                   column_weight(scales_[member].scale);
    }
    std::vector<float> mean(stride_);
    write_mean(sum, members.size(), mean.data());
    return held(std::move(mean));
  }

  [[nodiscard]] float between(const Held& point, const Held& column) const {
    if (column.values.empty()) return HUGE_VALF;
    if (precision_ == Precision::kCodes)
      return squared_distance(product(point.values, column.values), point.scale, column.scale);
    float sum = 0;
    for (std::size_t at = 0; at < stride_; ++at) {
      const float step = point.values[at] - column.values[at];
      sum += step * step;
    }
    return sum;
  }

  Precision precision_;
  std::size_t stride_;
  const Pulse& pulse_;
  std::vector<Held> points_;
  std::vector<RowScale> scales_;
};

}  // namespace

std::unique_ptr<NeighbourFinder> make_plain_finder(const Points& points, Precision precision,
                                                   const Pulse& pulse) {
  return std::make_unique<PlainFinder>(points, precision, pulse);
}

}  // namespace divgroup
