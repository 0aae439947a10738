#include "sampling/batch/in_place.hpp"

#include <algorithm>
#include <cmath>

#include "data/centring.hpp"
#include "data/matrix_rows.hpp"
#include "sampling/direct/direct_order.hpp"

namespace divgroup {
namespace {

std::optional<cpu::Stored> stored_as(NumberType type) {
  if (type == NumberType::kFloat64) return std::nullopt;
  if (type == NumberType::kFloat32) return cpu::Stored::kFloat32;
  return type == NumberType::kFloat16 ? cpu::Stored::kFloat16 : cpu::Stored::kBfloat16;
}

}  // namespace

InPlaceOrder::InPlaceOrder(const BatchTask& task, const cpu::Kernels& kernels, unsigned threads)
    : task_(task),
      kernels_(kernels),
      team_(threads),
      cloud_(kernels),
      floats_(kernels),
      lazy_(floats_, team_),
      values_(round_up(task.batch.columns, 4)) {}

InPlaceOrder::Picks InPlaceOrder::run(const BatchItem& item, const Tick& tick) {
  const BatchView& batch = task_.batch;
  if (task_.limit == 0) return std::nullopt;
  if (task_.euclidean && batch.columns <= cpu::kCloudDimensions) {
    if (task_.scores_decide() || task_.first_pick == FirstPick::kIsolated) return std::nullopt;
    return order_cloud(item, tick);
  }
  const std::size_t rows = item.rows.size();
  if (!stored_as(batch.type) || batch.column_stride != 1 ||
      batch.columns < floats_.least_columns() ||
      !suits_lazy_order(rows, batch.columns, std::min(task_.limit, rows))) {
    return std::nullopt;
  }
  return order_lazily(item, tick);
}

/// The steps of data/centring.hpp, without the cost that Vectors has for each row.
std::optional<Ruler> InPlaceOrder::measure_cloud(const BatchItem& item) {
  using CloudRow = std::array<double, 4>;
  cloud_values_.resize(item.rows.size());
  cloud_points_.resize(item.rows.size());
  with_values_of(item.matrix, [&](const auto& value) {
    for (std::size_t position = 0; position < item.rows.size(); ++position) {
      for (std::size_t axis = 0; axis < cpu::kCloudDimensions; ++axis) {
        cloud_values_[position][axis] =
            axis < item.matrix.columns ? value(item.rows[position], axis) : 0;
      }
    }
  });
  const auto length_from = [](const CloudRow& origin, const CloudRow& row) {
    return length_of(4, [&](std::size_t i) { return i < 3 ? row[i] - origin[i] : 0; });
  };
  const CloudRow first = cloud_values_.front();
  const double first_length = length_from({}, first).length();
  const bool centred = std::ranges::all_of(cloud_values_, [&](const CloudRow& row) {
    return is_near_first(length_from(first, row).length(), first_length);
  });
  const CloudRow origin = centred ? first : CloudRow{};
  double longest = 0;
  for (CloudRow& row : cloud_values_) {
    const RowLength length = length_from(origin, row);
    if (length.exponent != 0 || std::isnan(length.scaled)) return std::nullopt;
    row[3] = length.scaled;
    longest = std::max(longest, length.scaled);
  }
  Ruler ruler = {.euclidean = true};
  std::frexp(longest, &ruler.exponent);
  const double shrink = std::ldexp(1, -ruler.exponent);
  for (std::uint32_t position = 0; position < cloud_values_.size(); ++position) {
    const CloudRow& row = cloud_values_[position];
    const double scale = RowLength{row[3]}.scale();
    cloud_points_[position].position = position;
    for (std::size_t axis = 0; axis < cpu::kCloudDimensions; ++axis) {
      cloud_points_[position].coordinates[axis] =
          coordinate(direction_of(row[axis] - origin[axis], scale), row[3] * shrink);
    }
  }
  return ruler;
}

InPlaceOrder::Picks InPlaceOrder::order_cloud(const BatchItem& item, const Tick& tick) {
  const std::optional<Ruler> ruler = measure_cloud(item);
  if (!ruler) return std::nullopt;
  const std::uint32_t first = task_.first_pick == FirstPick::kGiven
                                  ? item.given_first
                                  : item.default_first([](std::uint32_t) { return true; });
  Order order = cloud_.run(
      cloud_points_, {.start = {&first, 1}, .limit = std::min(task_.limit, item.rows.size()) - 1},
      tick);
  const double resolution = kResolvedErrors * ruler->error(item.matrix.columns, false);
  if (!order.gaps.empty() && ruler->distance(order.gaps.back()) < resolution) return std::nullopt;
  order.picks.insert(order.picks.begin(), first);
  return std::move(order.picks);
}

bool InPlaceOrder::is_zero(const BatchItem& item, std::uint32_t position) {
  load_row(item.matrix, item.rows[position], values_.data());
  return std::ranges::count(values_, 0.0) == std::ssize(values_);
}

const std::int32_t* InPlaceOrder::direction(const BatchItem& item, std::uint32_t position) {
  const std::size_t stride = values_.size();
  if (kept_at_.empty()) {
    kept_at_.assign(item.rows.size(), kNone);
    directions_.clear();
    directions_.reserve(item.rows.size() * stride);  // only address space, and pointers stay valid
  }
  if (kept_at_[position] == kNone) {
    kept_at_[position] = static_cast<std::uint32_t>(directions_.size() / stride);
    directions_.resize(directions_.size() + stride);
    load_row(item.matrix, item.rows[position], values_.data());
    normalise(values_, &directions_[directions_.size() - stride]);
  }
  return &directions_[kept_at_[position] * stride];
}

const Space& InPlaceOrder::euclidean_space(const BatchItem& item) {
  if (!space_)
    space_.emplace(copy_.emplace(item.copy({.threads = team_.size()})), Metric::kEuclidean);
  return *space_;
}

Gap InPlaceOrder::exact_gap(const BatchItem& item, std::uint32_t a, std::uint32_t b) {
  if (task_.euclidean) return cpu::gap_between(kernels_, euclidean_space(item).points(), a, b);
  return kernels_.order.cosine_gap(direction(item, a), direction(item, b), values_.size());
}

InPlaceOrder::Picks InPlaceOrder::order_lazily(const BatchItem& item, const Tick& tick) {
  const auto size = static_cast<std::uint32_t>(item.rows.size());
  starts_.resize(size);
  for (std::uint32_t position = 0; position < size; ++position)
    starts_[position] = rows_of(item.matrix, item.rows[position], 1).data;
  const bool given = task_.first_pick == FirstPick::kGiven;
  std::uint32_t first =
      given ? item.given_first : item.default_first([](std::uint32_t) { return true; });
  if (!floats_.survey(starts_, *stored_as(item.matrix.type), item.matrix.columns, task_.euclidean,
                      first, team_)) {
    return std::nullopt;
  }
  std::vector<std::uint32_t> zeros;
  for (std::uint32_t position = 0; position < size; ++position) {
    if (!floats_.vanishes(position)) continue;
    if (!is_zero(item, position)) return std::nullopt;
    zeros.push_back(position);
  }
  if (floats_.vanishes(first)) {
    if (given || zeros.size() == size) return std::nullopt;
    first = item.default_first([&](std::uint32_t at) { return !floats_.vanishes(at); });
  }

  kept_at_.clear();
  space_.reset();
  merits_.resize(task_.scores_decide() ? size : 0);
  for (std::size_t at = 0; at < merits_.size(); ++at)
    merits_[at] = merit_of(item.scores[at], task_.diversity);
  const LazyTask lazy = {
      .order = {.start = {&first, 1}, .limit = std::min(task_.limit, size - zeros.size()) - 1},
      .merits = merits_,
      .diversity = task_.diversity,
      .exact = [&](std::uint32_t a, std::uint32_t b) { return exact_gap(item, a, b); },
      .ruler =
          [&] {
            return task_.euclidean ? euclidean_space(item).ruler()
                                   : Ruler{.noise = cosine_noise(values_.size())};
          }};
  if (task_.first_pick == FirstPick::kIsolated)
    first = most_isolated(floats_, lazy.exact, team_, tick);
  std::vector<std::uint32_t> picks = lazy_.run(lazy, tick).picks;
  if (task_.euclidean && lazy_.least_distance() < floats_.resolution()) return std::nullopt;
  picks.insert(picks.begin(), first);
  picks.insert(picks.end(), zeros.begin(), zeros.end());
  picks.resize(std::min(picks.size(), task_.limit));
  return picks;
}

}  // namespace divgroup
