#include <fmt/format.h>

#include <tuple>

#include "backend/space.hpp"
#include "sampling/medoids/medoid_search.hpp"
#include "support/progress.hpp"
#include "support/random.hpp"

namespace divgroup {

/// Points on a line are too near each other for codes.
std::vector<CheckResult> check_neighbours(Backend& tested, Backend& baseline, const CheckSize& size,
                                          const Execution& execution) {
  const Tick tick = progress_of(execution, "checking the device");
  Random random(0);
  std::vector<CheckResult> results;
  for (const auto& [name, dimensions, metric] :
       {std::tuple("spread", size.dimensions, Metric::kCosine),
        std::tuple("on a line", std::size_t{1}, Metric::kEuclidean)}) {
    std::vector<float> values(size.rows * dimensions);
    for (float& value : values) value = static_cast<float>(random.uniform() - 0.5);
    const Vectors vectors(values, dimensions, execution);
    const Space space(vectors, metric);
    const MedoidTask task = {.picks = size.rows / 20, .threads = execution.threads};
    results.push_back(compare(fmt::format("medoids, {} x {}, {}", size.rows, dimensions, name),
                              tested, baseline, [&](Backend& backend) {
                                return std::pair(find_medoids(backend, space.points(), task, tick),
                                                 backend.gaps_to(space.points(),
                                                                 std::vector(size.rows, 0U), tick));
                              }));
  }
  return results;
}

}  // namespace divgroup
