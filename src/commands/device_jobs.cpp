#include "commands/device_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "backend/device/choose_backend.hpp"
#include "divgroup/batch.hpp"
#include "divgroup/group.hpp"
#include "divgroup/medoids.hpp"
#include "divgroup/tabulate.hpp"
#include "grouping/entropy/one_column/search.hpp"
#include "support/large_vector.hpp"
#include "support/progress.hpp"
#include "support/random.hpp"
#include "support/thread_team.hpp"

namespace divgroup {
namespace {

constexpr std::string_view kMakingData = "generating data";

/// Ten tokens a word, which follow one another at random by Zipf's law. Every word occurs.
Tabulated generated_neighbours(std::size_t words, const Execution& execution) {
  constexpr std::size_t kLineTokens = 10;
  Random random(0);
  TokenIdCounter counter(/*neighbours=*/true);
  std::vector<std::uint32_t> line(kLineTokens);
  for (std::uint32_t word = 0; word < words; ++word) {
    if (word % 4096 == 0) report_progress(execution, kMakingData, word, words);
    for (std::uint32_t& id : line)
      id = static_cast<std::uint32_t>(std::pow(words, random.uniform())) - 1;
    line[word % kLineTokens] = word;
    counter.add(line);
  }
  return tabulate({counter.vocabulary()}, {.neighbours = true}, execution);
}

/// Spread evenly, so that an order can skip few pairs.
LargeVector<float> generated_rows(const CheckSize& size, const Execution& execution) {
  LargeVector<float> values(size.rows * size.dimensions);
  const auto fill = [&](std::size_t row, std::size_t end, unsigned thread) {
    if (thread == 0) report_progress(execution, kMakingData, row, size.rows);
    for (; row < end; ++row) {
      Random random(row);
      for (float& value : std::span(values).subspan(row * size.dimensions, size.dimensions))
        value = static_cast<float>(random.uniform() - 0.5);
    }
  };
  ThreadTeam(execution.threads).run_ranges(size.rows, 4096, fill);
  return values;
}

class JobTimer {
 public:
  explicit JobTimer(const Execution& execution) : gpu_(execution), cpu_(execution) {
    gpu_.device = Device::kCuda;
    cpu_.device = Device::kCpu;
  }

  [[nodiscard]] CheckResult scan(const CheckSize& size) const {
    return check_scans(*choose_backend(gpu_), *choose_backend(cpu_), size, gpu_).front();
  }

  template <class Job>
  [[nodiscard]] CheckResult both(std::string problem, const Job& job) const {
    return compare(std::move(problem), gpu_, cpu_, job);
  }

  [[nodiscard]] CheckResult order(std::string problem, const Vectors& vectors,
                                  double patience) const {
    using Clock = std::chrono::steady_clock;
    const auto seconds_since = [](Clock::time_point start) {
      return std::chrono::duration<double>(Clock::now() - start).count();
    };
    Clock::time_point start = Clock::now();
    const std::vector<std::uint32_t> picks = farthest_first(vectors, {}, gpu_);
    CheckResult result = {std::move(problem), false, seconds_since(start)};

    Execution timed = cpu_;
    timed.on_progress = [&](const Progress& now) {
      if (cpu_.on_progress && !cpu_.on_progress(now)) return false;
      result.baseline_finished = seconds_since(start) < patience;
      return result.baseline_finished;
    };
    start = Clock::now();
    try {
      result.same = farthest_first(vectors, {}, timed) == picks;
    } catch (const Cancelled&) {
      if (result.baseline_finished) throw;  // the caller's own wish
    }
    result.baseline_seconds = seconds_since(start);
    if (!result.baseline_finished) {
      const std::vector<std::uint32_t> first =
          farthest_first(vectors, {.limit = Share{0.01}}, cpu_);
      result.same = std::ranges::mismatch(first, picks).in1 == first.end();
    }
    return result;
  }

 private:
  Execution gpu_;
  Execution cpu_;
};

CheckResult time_context(const JobTimer& timer, const CheckSize& size, const Execution& execution) {
  const Tabulated counted = generated_neighbours(size.words, execution);
  const GroupInput input = {.counts = counted.vocabulary.counts(), .table = &*counted.table};
  return timer.both(
      fmt::format("context, {} words x {} groups", size.words, size.groups),
      [&](const Execution& there) {
        return group(input, {.method = Method::kContext, .groups = size.groups}, there).group_of;
      });
}

CheckResult time_diverse(const JobTimer& timer, const Vectors& vectors, std::size_t groups) {
  std::vector<std::uint64_t> counts(vectors.size());
  for (std::size_t word = 0; word < counts.size(); ++word)
    counts[word] = counts.size() / (word + 1);
  return timer.both(
      fmt::format("diverse, {} x {}, {} groups", vectors.size(), vectors.dimensions(), groups),
      [&](const Execution& there) {
        return group_by_diversity(counts, vectors, {.groups = groups}, there).group_of;
      });
}

CheckResult time_batch(const JobTimer& timer, const MatrixView& matrix) {
  const std::size_t rows = std::min<std::size_t>(matrix.rows, 100);
  const BatchView batch = {.data = matrix.data,
                           .items = matrix.rows / rows,
                           .rows = rows,
                           .columns = matrix.columns,
                           .item_stride = static_cast<std::ptrdiff_t>(rows) * matrix.row_stride,
                           .row_stride = matrix.row_stride};
  return timer.both(fmt::format("batch, {} x {} x {}, {} picks each", batch.items, rows,
                                batch.columns, rows / 10),
                    [&](const Execution& there) {
                      return farthest_first_batch(batch, {.limit = rows / 10}, there);
                    });
}

}  // namespace

CheckSize size_of_whole_jobs(std::uint64_t bytes) {
  constexpr std::uint64_t kWordBytes = 3000;  // its row, its codes and the jobs' own, with a margin
  CheckSize size = {1'000'000, 63'992, 1'000'000, 300};
  while (size.rows * kWordBytes > bytes && size.rows > 20'000)
    size = {size.words / 2, size.groups / 2, size.rows / 2, size.dimensions};
  return size;
}

std::vector<CheckResult> time_whole_jobs(const CheckSize& size, double patience,
                                         const Execution& execution) {
  const JobTimer timer(execution);
  std::vector<CheckResult> results = {timer.scan(size), time_context(timer, size, execution)};

  const LargeVector<float> values = generated_rows(size, execution);
  const MatrixView matrix = {values.data(), NumberType::kFloat32, size.rows, size.dimensions,
                             static_cast<std::ptrdiff_t>(size.dimensions)};
  const Vectors vectors = Vectors::in_place(matrix, execution);
  const std::string shape = fmt::format("{} x {}", size.rows, size.dimensions);
  results.push_back(timer.order("order, " + shape, vectors, patience));
  results.push_back(time_diverse(timer, vectors, std::min(size.groups, size.rows / 2)));
  const std::size_t k = size.rows / 20;
  results.push_back(
      timer.both(fmt::format("medoids, {}, {} picks", shape, k),
                 [&](const Execution& there) { return medoids(vectors, {.k = k}, there); }));
  results.push_back(time_batch(timer, matrix));
  return results;
}

}  // namespace divgroup
