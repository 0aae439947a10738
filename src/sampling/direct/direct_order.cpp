#include "sampling/direct/direct_order.hpp"

#include "backend/scoring.hpp"
#include "sampling/direct/cloud_order.hpp"
#include "sampling/direct/lazy_order.hpp"

namespace divgroup {
namespace {

bool is_cloud(const Space& space, const OrderTask& task) {
  return space.ruler().euclidean && space.dimensions() <= cpu::kCloudDimensions &&
         task.scoring == nullptr && !task.assign;
}

Order order_cloud(const Points& points, const OrderTask& task, const cpu::Kernels& kernels,
                  const Tick& tick) {
  LargeVector<CloudPoint> cloud(points.size());
  for (std::uint32_t position = 0; position < points.size(); ++position) {
    std::int32_t room[4];
    const std::int32_t* direction = points.direction(position, room);
    cloud[position].position = position;
    for (std::size_t axis = 0; axis < cpu::kCloudDimensions; ++axis)
      cloud[position].coordinates[axis] = coordinate(direction[axis], points.factor(position));
  }
  return CloudOrder(kernels).run(cloud, task, tick);
}

/// The points' directions, or else a copy with their coordinates or their padding.
class WholeRows {
 public:
  WholeRows(const Points& points, std::uint32_t likely_first, const cpu::Kernels& kernels,
            ThreadTeam& team)
      : floats(kernels), starts_(points.size()) {
    const std::size_t width = std::max(points.stride, floats.least_columns());
    if (points.euclidean() || width > points.stride || points.directions.in_place != nullptr)
      copy_.resize(points.size() * width);
    for (std::size_t position = 0; position < points.size(); ++position) {
      std::int32_t* own = copy_.empty() ? nullptr : &copy_[position * width];
      const std::int32_t* direction =
          cpu::direction_of(kernels, points.directions, points.row(position), own);
      starts_[position] = own != nullptr ? own : direction;
      if (own == nullptr) continue;
      std::fill(own + points.stride, own + width, 0);
      if (direction == own && !points.euclidean()) continue;
      const double factor = points.factor(position);
      for (std::size_t i = 0; i < points.stride; ++i) own[i] = coordinate(direction[i], factor);
    }
    floats.survey(starts_, cpu::Stored::kInt32, width, points.euclidean(), likely_first, team);
    exact = [&](std::uint32_t a, std::uint32_t b) {
      return cpu::gap_between(kernels, points, a, b);
    };
  }

  FloatRows floats;
  ExactGap exact;

 private:
  std::vector<const void*> starts_;
  LargeVector<std::int32_t> copy_;
};

}  // namespace

bool suits_lazy_order(std::size_t rows, std::size_t columns, std::size_t picks) {
  return picks <= 320 || rows * picks * std::max<std::size_t>(columns, 32) <= std::size_t{1} << 24;
}

bool suits_direct_order(const Space& space, const OrderTask& task) {
  constexpr std::size_t kMostValues = 1 << 22;
  const std::size_t rows = space.points().size();
  const std::size_t picks = task.start.size() + task.limit;
  return is_cloud(space, task) ||
         (rows * std::max<std::size_t>(space.dimensions(), 32) <= kMostValues &&
          suits_lazy_order(rows, space.dimensions(), task.assign ? 8 * picks : picks));
}

Order order_directly(const Space& space, const OrderTask& task, const cpu::Kernels& kernels,
                     unsigned threads, const Tick& tick) {
  const Points points = space.points();
  if (is_cloud(space, task)) return order_cloud(points, task, kernels, tick);
  ThreadTeam team(threads);
  const WholeRows rows(points, task.start.front(), kernels, team);
  LazyTask lazy = {.order = task,
                   .unit = points.euclidean() ? Vectors::kFractionBits - space.ruler().exponent : 0,
                   .gaps = true,
                   .exact = rows.exact,
                   .ruler = [&] { return space.ruler(); }};
  if (task.scoring != nullptr) {
    lazy.merits = task.scoring->merits();
    lazy.diversity = task.scoring->diversity();
  }
  Order order = LazyOrder(rows.floats, team).run(lazy, tick);
  if (task.scoring != nullptr) {
    for (Gap& gap : order.gaps) gap = task.scoring->recorded(gap);
  }
  return order;
}

std::uint32_t most_isolated(const Space& space, const cpu::Kernels& kernels, unsigned threads,
                            const Tick& tick) {
  const Points points = space.points();
  ThreadTeam team(threads);
  const WholeRows rows(points, 0, kernels, team);
  return most_isolated(rows.floats, rows.exact, team, tick);
}

}  // namespace divgroup
