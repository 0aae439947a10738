#pragma once

#include <algorithm>
#include <ctime>
#include <memory>
#include <type_traits>
#include <utility>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/scoring.hpp"
#include "sampling/farthest_first/rounds.hpp"

// A GPU's schedule, at sizes that the emulator cannot reach. A test holds the counts to the
// emulator's.
namespace divgroup::test {

struct GpuSchedule {
  Order order;
  std::size_t waits = 0;  ///< Without those for pinned memory, during the upload.
  std::size_t bytes_to_host = 0;
  double host_seconds = 0;  ///< Of this thread, outside the engine.
};

inline double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

/// The CPU's engine, with a GPU's work sizes.
class InPlaceOfGpu final : public OrderEngine {
 public:
  InPlaceOfGpu(OrderEngine& cpu, std::size_t points, GpuSchedule& counts)
      : cpu_(cpu), points_(points), counts_(counts) {}

  [[nodiscard]] WorkSizes work_sizes() const override {
    return gpu_work_sizes(std::min(kGpuBatch, points_));
  }
  [[nodiscard]] std::uint64_t multiplied() const override { return cpu_.multiplied(); }

  void remove(std::span<const std::uint32_t> positions) override {
    queued(&OrderEngine::remove, positions);
  }
  void forget_picks() override { queued(&OrderEngine::forget_picks); }
  void catch_up(Gap needed) override { queued(&OrderEngine::catch_up, needed); }
  void build_tree(const TreeShape& shape) override { queued(&OrderEngine::build_tree, shape); }
  void list_picks(std::span<const Pick> picks) override { queued(&OrderEngine::list_picks, picks); }
  std::uint64_t meet_in_tree(std::span<const Pick> picks) override {
    queued(&OrderEngine::meet_in_tree, picks);
    return 0;
  }
  std::vector<std::vector<std::uint32_t>> divide_for_trees(
      std::vector<std::uint32_t> rows) override {
    return cpu_.divide_for_trees(std::move(rows));
  }

  std::vector<EqualPoint> equal_points() override { return fetched(1, &OrderEngine::equal_points); }
  std::vector<Gap> measure(std::span<const Pair> pairs) override {
    return fetched(1, &OrderEngine::measure, pairs);
  }
  std::vector<Gap> exact_gaps(std::span<const std::uint32_t> rows) override {
    return fetched(1, &OrderEngine::exact_gaps, rows);
  }
  std::vector<std::uint32_t> rows_beyond(Gap needed) override {
    return fetched(2, &OrderEngine::rows_beyond, needed);
  }
  std::vector<std::uint32_t> owners() override { return fetched(1, &OrderEngine::owners); }
  void project(std::span<const std::uint32_t> rows, std::span<const Part> parts,
               std::span<float> along) override {
    queued(&OrderEngine::project, rows, parts, along);
    wait_for(along.size_bytes());
  }

  Woken wake(const WakeRequest& request) override {
    wait_for(16 * request.candidates + sizeof(Conflict) * conflicts_to_expect(conflicts_));
    return queued(&OrderEngine::wake, request);
  }

  std::vector<Conflict> conflicts(std::span<const Standing> candidates) override {
    std::vector<Conflict> found = queued(&OrderEngine::conflicts, candidates);
    const std::size_t came_along = conflicts_to_expect(std::exchange(conflicts_, found.size()));
    if (found.size() > came_along) wait_for(sizeof(Conflict) * (found.size() - came_along));
    return found;
  }

 private:
  void wait_for(std::size_t bytes) {
    ++counts_.waits;
    counts_.bytes_to_host += bytes;
  }

  template <class Step, class... Arguments>
  std::invoke_result_t<Step, OrderEngine&, const Arguments&...> queued(
      Step step, const Arguments&... arguments) {
    counts_.host_seconds += thread_seconds();
    const auto resume = [](double* seconds) { *seconds -= thread_seconds(); };
    const std::unique_ptr<double, decltype(resume)> paused(&counts_.host_seconds);
    return (cpu_.*step)(arguments...);
  }

  template <class Step, class... Arguments>
  std::invoke_result_t<Step, OrderEngine&, const Arguments&...> fetched(
      std::size_t waits, Step step, const Arguments&... arguments) {
    auto values = queued(step, arguments...);
    counts_.waits += waits;
    counts_.bytes_to_host += std::span(values).size_bytes();
    return values;
  }

  OrderEngine& cpu_;
  std::size_t points_;
  GpuSchedule& counts_;
  std::size_t conflicts_ = 0;  // of the last round
};

/// So many picks under cosine, from the first row.
inline GpuSchedule follow_gpu_schedule(const Vectors& vectors, std::size_t picks) {
  const Space space(vectors, Metric::kCosine);
  const Points points = space.points();
  const std::uint32_t first = 0;
  const OrderTask task = {.start = {&first, 1}, .limit = picks - 1};
  const Tick tick = [](auto, auto) {};
  Pulse pulse(tick, task.limit);
  ThreadTeam team(0);
  const auto backend = make_cpu_backend(0, cpu::chosen_kernels());
  OrderPlan plan = plan_of(task, points.size());
  plan.all_needed = true;  // a row that wakes on a GPU meets the whole list
  const auto engine = backend->make_engine(points, plan, team, pulse);

  GpuSchedule counts;
  InPlaceOfGpu gpu(*engine, points.size(), counts);
  counts.host_seconds = -thread_seconds();
  counts.order = order_in_rounds(gpu, points.size(), task, {}, team, pulse);
  counts.host_seconds += thread_seconds();
  return counts;
}

}  // namespace divgroup::test
