#include "sampling/batch/cross_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "sampling/batch/batch.hpp"
#include "support/random.hpp"

namespace divgroup {

std::vector<CheckResult> check_batches(Backend& tested, Backend& baseline, const CheckSize& size,
                                       const Execution& execution) {
  Random random(0);
  std::vector<float> values(size.rows * size.dimensions);
  for (float& value : values) value = static_cast<float>(random.uniform() - 0.5);
  Execution on_baseline = execution;
  on_baseline.device = execution.device == Device::kCuda ? Device::kCpu : Device::kReference;

  // A GPU has other kernels for a few large items than for many small ones.
  const std::size_t large = std::min<std::size_t>(size.rows, 577);
  std::vector<CheckResult> results;
  for (const auto& [items, rows, metric] :
       {std::tuple(size.rows / 101, std::size_t{101}, Metric::kEuclidean),
        std::tuple(std::size_t{1}, large, Metric::kCosine)}) {
    const auto width = static_cast<std::ptrdiff_t>(size.dimensions);
    const BatchView batch = {.data = values.data(),
                             .items = items,
                             .rows = rows,
                             .columns = size.dimensions,
                             .item_stride = static_cast<std::ptrdiff_t>(rows) * width,
                             .row_stride = width};
    const std::optional<BatchTask> task =
        checked_batch(batch, {.limit = rows / 4, .metric = metric});
    if (!task) continue;
    const auto order = [&](Backend& backend) {
      std::vector<std::int64_t> picks(batch.items * task->limit);
      // order_batch_on() would have the CPU mend an item that a GPU wrongly refused.
      if (!backend.order_batch(*task, picks))
        order_batch_on(backend, *task, picks, &backend == &tested ? execution : on_baseline);
      return picks;
    };
    results.push_back(compare(fmt::format("batch, {} x {} x {}", items, rows, size.dimensions),
                              tested, baseline, order));
  }
  return results;
}

}  // namespace divgroup
