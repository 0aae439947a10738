#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "backend/points.hpp"
#include "backend/shortlist.hpp"
#include "support/host_device.hpp"

// The heavy step of medoids: short lists of the columns near each point. A *column* is the mean of
// some points, often of one, and a *panel* is kPanelColumns of them. A point meets the panels that
// it *probes*, keeps the nearest column at each place of a panel, and lists the nearest of those.
// So the products are reduced by minima alone, in any order, and the nearest is never lost.
namespace divgroup {

class Pulse;

inline constexpr std::size_t kPanelColumns = 64;
inline constexpr std::size_t kMostProbes = 64;

/// How points and columns are held. Both are seen from the points' sample_median().
enum class Precision {
  kCodes,   ///< 8 bits a value, at a scale for each row.
  kFloats,  ///< For points that codes cannot tell apart. A pair takes ten times the work.
};

/// A squared distance as a float, whose last 12 bits give way to the probe and the place. So the
/// least key is of the nearest column, and no two of a point's are equal.
using NeighbourKey = std::int32_t;

inline constexpr std::int32_t kDistanceBits = 0x7ffff000;

/// This key and greater ones are of no column. It is infinity.
inline constexpr NeighbourKey kNoNeighbour = 0x7f800000;

DIVGROUP_HOST_DEVICE inline NeighbourKey neighbour_key(std::int32_t squared_bits, std::size_t probe,
                                                       std::size_t place) {
  return (squared_bits & kDistanceBits) | static_cast<std::int32_t>(probe * kPanelColumns + place);
}

/// What goes with the values of a point or a column. Under kFloats they are 1 and 0.
struct RowScale {
  float scale = 0;
  float squared = HUGE_VALF;  ///< Of its length. An empty column is infinitely far.
};

/// The codes are code_of() the values, with this factor.
DIVGROUP_HOST_DEVICE inline float neighbour_factor(float largest) {
  return largest > 0 ? kShortlistLevels / largest : 0;
}

DIVGROUP_HOST_DEVICE inline RowScale row_scale(float factor, std::int32_t codes_squared) {
  const float scale = factor > 0 ? 1 / factor : 0;
  return {scale, static_cast<float>(codes_squared) * scale * scale};
}

/// Under kCodes. Under kFloats, the squared steps are added to `column.squared` in their order.
DIVGROUP_HOST_DEVICE inline float squared_distance(std::int32_t product, RowScale point,
                                                   RowScale column) {
  return (point.squared + column.squared) -
         static_cast<float>(product) * column.scale * (2 * point.scale);
}

/// Some evenly spaced points.
struct MedianSample {
  DIVGROUP_HOST_DEVICE explicit MedianSample(std::size_t points)
      : size(points < 31 ? points : 31), step(points / size) {}

  std::size_t size;
  std::size_t step;
};

/// The median of `value(position)` over the MedianSample: the greatest with at most half
/// of them below it. It needs no array, which a GPU would spill.
DIVGROUP_ANY_CALLBACK
template <class Value>
DIVGROUP_HOST_DEVICE std::int32_t sample_median(std::size_t points, const Value& value) {
  const auto [size, step] = MedianSample(points);
  std::int32_t median = INT32_MIN;
  for (std::size_t i = 0; i < size; ++i) {
    const std::int32_t tried = value(i * step);
    if (tried <= median) continue;
    std::size_t below = 0;
    for (std::size_t j = 0; j < size; ++j) below += value(j * step) < tried ? 1 : 0;
    if (below <= size / 2) median = tried;
  }
  return median;
}

/// The sample_median() of each dimension.
inline std::vector<std::int32_t> median_point(const Points& points) {
  const MedianSample sample(points.size());
  std::vector<std::int32_t> values(sample.size);
  std::vector<std::int32_t> centre(points.stride);
  for (std::size_t i = 0; i < points.stride; ++i) {
    for (std::size_t at = 0; at < sample.size; ++at)
      values[at] = points.coordinate(at * sample.step, i);
    centre[i] = sample_median(sample.size, [&](std::size_t at) { return values[at]; });
  }
  return centre;
}

DIVGROUP_HOST_DEVICE inline float seen_from(std::int32_t centre, std::int32_t coordinate) {
  return static_cast<float>(static_cast<double>(coordinate) - centre);
}

/// A column adds up its members' values, each times this of its scale. The terms are whole numbers,
/// so their order does not matter, nor the machines that they are on.
inline constexpr float kWeightUnits = 64;
DIVGROUP_HOST_DEVICE inline std::int32_t column_weight(float scale) {
  return static_cast<std::int32_t>(rintf(scale * kWeightUnits));
}

/// What such a sum of so many members is multiplied by, as a double, to give their mean as a float.
DIVGROUP_HOST_DEVICE inline double column_share(std::size_t members) {
  return members == 0 ? 0 : 1 / (kWeightUnits * static_cast<double>(members));
}

inline void write_mean(std::span<const std::int64_t> sum, std::size_t members, float* mean) {
  const double share = column_share(members);
  for (const std::int64_t value : sum)
    *mean++ = static_cast<float>(static_cast<double>(value) * share);
}

/// For a search they fill whole panels.
struct ColumnSets {
  std::span<const std::uint32_t> starts;   ///< Of each column's members, and then the end.
  std::span<const std::uint32_t> members;  ///< Positions.
  std::span<const float> means = {};  ///< For a PartFinder, in place of them: [column][stride].

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  [[nodiscard]] std::size_t count(std::size_t column) const {
    return starts[column + 1] - starts[column];
  }
  [[nodiscard]] std::span<const std::uint32_t> operator[](std::size_t column) const {
    return members.subspan(starts[column], count(column));
  }
};

struct NeighbourTask {
  std::span<const std::uint32_t> points;  ///< Positions; not empty.
  std::span<const std::uint32_t> panels;  ///< [point][probe]: different ones, or kNone for none.
  std::size_t probes = 1;                 ///< At most kMostProbes.
  std::size_t length = 1;                 ///< Of a list; at most kPanelColumns.
};

/// Holds the points of one job.
class NeighbourFinder {
 public:
  NeighbourFinder() = default;
  NeighbourFinder(const NeighbourFinder&) = delete;
  NeighbourFinder& operator=(const NeighbourFinder&) = delete;
  virtual ~NeighbourFinder() = default;

  /// Each point's.
  [[nodiscard]] virtual std::span<const RowScale> scales() const = 0;

  /// Writes each point's least keys, rising, at [point][length]. kNoNeighbour fills up a list.
  virtual void find(const ColumnSets& columns, const NeighbourTask& task,
                    std::span<NeighbourKey> keys) = 0;
};

/// A finder that can serve for a part of a cluster's points.
class PartFinder : public NeighbourFinder {
 public:
  /// Writes the sums of the columns, of which there is at least one, at [column][stride].
  virtual void add_up(const ColumnSets& columns, std::span<std::int64_t> sums) = 0;
};

/// It must tick only through the pulse, and may be run again after a GPU has failed.
using NeighbourJob = std::function<void(NeighbourFinder& finder, const Pulse& pulse)>;

}  // namespace divgroup
