#include "sampling/farthest_first/resolution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "divgroup/error.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "support/options.hpp"

namespace divgroup {
namespace {

/// A radius of fewer times the greatest error is not kept for any row but a copy.
constexpr double kLeastRadiusErrors = 8;

constexpr std::size_t kStartSample = 32;

/// About how many different rows there are.
std::size_t count_different(const Space& space, std::vector<std::uint64_t> signatures) {
  const std::uint64_t same = signature_slack(space.dimensions(), space.detail().float32);
  std::ranges::sort(signatures);
  std::size_t different = 0;
  std::uint64_t last = 0;
  for (const std::uint64_t signature : signatures) {
    if (different > 0 && signature - last <= same) continue;
    ++different;
    last = signature;
  }
  return different;
}

/// The row whose distance from the origin is least like the others'.
std::size_t outlying_row(std::span<const double> factors) {
  std::vector<double> sorted(factors.begin(), factors.end());
  const auto middle = sorted.begin() + std::ssize(sorted) / 2;
  std::ranges::nth_element(sorted, middle);
  const auto unlike = [&](double factor) { return std::abs(factor - *middle); };
  return static_cast<std::size_t>(std::ranges::max_element(factors, {}, unlike) - factors.begin());
}

double resolution_of(const Space& space) { return kResolvedErrors * space.euclidean_error(); }

std::size_t count_resolved(const Space& space, const Order& order) {
  const double resolution = resolution_of(space);
  return static_cast<std::size_t>(std::ranges::count_if(
      order.gaps, [&](Gap gap) { return space.distance(gap) >= resolution; }));
}

/// Whether most of a sample of the start's rows are blurred together.
bool start_is_blurred(const Space& space, std::span<const std::uint32_t> start, Backend& backend) {
  if (start.size() < 3) return false;
  std::vector<std::uint32_t> rows(std::min(start.size(), kStartSample));
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = start[i * start.size() / rows.size()];
  std::ranges::sort(rows);
  Points sample = space.points();
  std::vector<double> factors;
  std::vector<std::uint64_t> signatures;
  for (const std::uint32_t row : rows) {
    factors.push_back(sample.factors[row]);
    signatures.push_back(space.detail().signatures[row]);
  }
  sample.rows = rows;
  sample.factors = factors;
  const std::uint32_t first = 0;
  const Order order = order_points(
      backend, sample, {.start = {&first, 1}, .limit = rows.size() - 1}, [](auto, auto) {});
  return count_different(space, std::move(signatures)) > 2 * (1 + count_resolved(space, order));
}

/// The signatures of the rows that the order had to tell apart. With scores, one that stops at its
/// limit may pick near rows while it leaves far ones.
std::vector<std::uint64_t> reached_rows(const Space& space, const OrderTask& task,
                                        const Order& order) {
  const std::vector<std::uint64_t>& all = space.detail().signatures;
  if (task.scoring == nullptr || order.picks.size() < task.limit) return all;
  std::vector<std::uint64_t> picked;
  for (const auto rows : {task.start, std::span<const std::uint32_t>(order.picks)}) {
    for (const std::uint32_t row : rows) picked.push_back(all[row]);
  }
  return picked;
}

}  // namespace

void check_resolution(const Space& space, const OrderTask& task, std::optional<double> radius,
                      const Order& order, Backend& backend) {
  const double resolution = resolution_of(space);
  const std::size_t resolved = count_resolved(space, order);
  const bool met_radius = radius && order.picks.size() < task.limit;
  const bool went_finer = resolved < order.picks.size() || (met_radius && *radius < resolution);
  const auto refuse = [&](const std::string& other_remedy) {
    const std::size_t row = outlying_row(space.points().factors);
    throw Unresolved(
        fmt::format(
            "row {} (counting from 0) lies so far from other rows that Euclidean distances below "
            "{:.3g} cannot be told apart, and these picks need them; leave out the far rows, or "
            "take far "
            "clusters one at a time{}",
            row, resolution, other_remedy),
        row, resolution);
  };
  if ((went_finer || task.assign) && start_is_blurred(space, task.start, backend)) refuse("");
  if (!went_finer) return;

  // Every other row is within the resolution of one of these.
  const std::size_t told_apart = task.start.size() + resolved;
  const bool radius_is_lost =
      met_radius && *radius > 0 && *radius < kLeastRadiusErrors * space.euclidean_error();
  if (count_different(space, reached_rows(space, task, order)) >
      (radius_is_lost ? 1 : 2) * told_apart) {
    refuse(fmt::format(", or set {} to {:.3g} or more", option::kRadius.name(), 1.01 * resolution));
  }
}

}  // namespace divgroup
