#include <fmt/format.h>

#include <tuple>

#include "backend/space.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "support/progress.hpp"
#include "support/random.hpp"

namespace divgroup {

std::vector<CheckResult> check_orders(Backend& tested, Backend& baseline, const CheckSize& size,
                                      const Execution& execution) {
  const Tick tick = progress_of(execution, "checking the device");
  Random random(0);
  std::vector<CheckResult> results;
  const std::uint32_t first = 0;
  for (const auto& [name, shift, metric] :
       {std::tuple("spread", -0.5, Metric::kCosine), std::tuple("crowded", 2.0, Metric::kCosine),
        std::tuple("Euclidean", 2.0, Metric::kEuclidean)}) {
    std::vector<float> values(size.rows * size.dimensions);
    for (float& value : values) value = static_cast<float>(random.uniform() + shift);
    const Vectors vectors(values, size.dimensions, execution);
    const Space space(vectors, metric);
    const OrderTask task = {.start = {&first, 1}, .limit = size.rows - 1};
    results.push_back(compare(
        fmt::format("order, {} x {}, {}", size.rows, size.dimensions, name), tested, baseline,
        [&](Backend& backend) { return order_points(backend, space.points(), task, tick); }));
  }
  return results;
}

}  // namespace divgroup
