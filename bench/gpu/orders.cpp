// Times farthest-first on a GPU beside its yardsticks, on generated rows, and prints Markdown.
//
//   divgroup_gpu_bench              the timings, whose results it compares too
//   divgroup_gpu_bench --batches    the same for farthest-first over a batch
//   divgroup_gpu_bench --check      orders and groups matrices on the device, of every type and
//   layout
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string_view>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/device/cuda_loader.hpp"
#include "backend/space.hpp"
#include "bench/gpu/batches.hpp"
#include "bench/gpu/yardsticks.hpp"
#include "sampling/farthest_first/device_order.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "tests/support/device_matrices.hpp"

namespace divgroup::bench {
namespace {

constexpr std::size_t kComparedPicks = 10'000;
constexpr double kCpuPatience = 5;  // seconds; `divgroup devices --check` has more

struct Job {
  const char* name;
  std::size_t rows;
  std::size_t dimensions;
  std::size_t picks;
  Metric metric = Metric::kCosine;
  std::size_t spread = SIZE_MAX;  ///< The dimensions beyond these are a hundredth as wide.
  bool on_device = false;
};

const Job kJobs[] = {
    {"full order", 1'000'000, 300, 1'000'000},
    {"full order", 1'293'683, 100, 1'293'683},
    {"full order, rows near a 6-dimensional space", 1'293'683, 100, 1'293'683, Metric::kCosine, 6},
    {"1% Euclidean coreset, on the device", 219'520, 1536, 2195, Metric::kEuclidean, SIZE_MAX,
     true},
};

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void require(bool holds, std::string_view what) {
  if (!holds) throw std::runtime_error(std::string(what));
}

class Trial {
 public:
  Trial(const Job& job, gpu::Gpu& device) : job_(job), matrix_(device) {
    Random random(1);
    std::vector<float> values(job.rows * job.dimensions);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double width = i % job.dimensions < job.spread ? 1 : 0.01;
      values[i] = static_cast<float>(width * (random.uniform() - random.uniform()));
    }
    vectors_ = Vectors(values, job.dimensions);
    matrix_.assign(values);
  }

  [[nodiscard]] const float* matrix() const { return matrix_.data(); }

  /// The picks after row 0, as a library call finds them.
  [[nodiscard]] std::vector<std::uint32_t> on_gpu(const Tuning& tuning) const {
    std::unique_ptr<Backend> backend = cuda_plugin().make_backend({}, tuning);
    if (!job_.on_device) return order(*backend, job_.picks, INFINITY);
    const MatrixView view = {matrix(), NumberType::kFloat32, job_.rows, job_.dimensions,
                             static_cast<std::ptrdiff_t>(job_.dimensions)};
    const OrderOptions options = {
        .first = 0, .limit = job_.picks, .metric = job_.metric, .assign = false};
    const Coreset result = order_device_matrix(std::move(backend), {view}, options, {});
    return {result.picks.begin() + 1, result.picks.end()};
  }

  /// Throws Cancelled after `patience` seconds.
  [[nodiscard]] std::vector<std::uint32_t> on_cpu(std::size_t picks, double patience) const {
    return order(*make_cpu_backend(0, cpu::chosen_kernels()), picks, patience);
  }

 private:
  std::vector<std::uint32_t> order(Backend& backend, std::size_t picks, double patience) const {
    const double deadline = now() + patience;
    const std::uint32_t first = 0;
    const Space space(vectors_, job_.metric);
    return order_points(backend, space.points(), {.start = {&first, 1}, .limit = picks - 1},
                        [&](auto, auto) {
                          if (now() > deadline) throw Cancelled();
                        })
        .picks;
  }

  const Job& job_;
  Vectors vectors_;
  gpu::DeviceArray<float> matrix_;
};

/// Prints a row of the table. The kernels' table goes to standard error, to keep the two apart.
void time_job(const Job& job, gpu::Gpu& device, double rate) {
  const Trial trial(job, device);
  Timings timings;  // this run also warms the GPU up
  const std::vector<std::uint32_t> picks =
      trial.on_gpu({.screen = ScreenKernel::kFused, .timings = &timings});
  const auto seconds_of = [&](std::string_view name, const auto& run) {
    const double start = now();
    const std::vector<std::uint32_t> theirs = run();
    const double seconds = now() - start;
    require(std::equal(theirs.begin(), theirs.end(), picks.begin()),
            fmt::format("{}: {} picks otherwise", job.name, name));
    return seconds;
  };
  const double fused =
      seconds_of("a second run", [&] { return trial.on_gpu({.screen = ScreenKernel::kFused}); });
  const double cublas =
      seconds_of("cuBLAS", [&] { return trial.on_gpu({.screen = ScreenKernel::kCublas}); });
  seconds_of("the CPU",
             [&] { return trial.on_cpu(std::min(job.picks, kComparedPicks), INFINITY); });
  std::string cpu = fmt::format("over {} | over {:.0f}", kCpuPatience, kCpuPatience / fused);
  try {
    const double seconds =
        seconds_of("the CPU", [&] { return trial.on_cpu(job.picks, kCpuPatience); });
    cpu = fmt::format("{:.2f} | {:.1f}", seconds, seconds / fused);
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the cells say so already
  }
  const auto count = static_cast<double>(job.picks);
  const double floor = count * (static_cast<double>(job.rows) - count / 2) *
                       static_cast<double>(job.dimensions) / rate;
  fmt::print("| {} | {} x {} | {:.3f} | {:.3f} | {:.1f} | {} | {:.2f} |\n", job.name, job.rows,
             job.dimensions, fused, cublas,
             count * one_pass_seconds(device, trial.matrix(), job.rows, job.dimensions), cpu,
             fused / floor);
  std::fflush(stdout);

  std::string table = fmt::format("\n| {}, {} x {} | launches | ms |\n|---|---|---|\n", job.name,
                                  job.rows, job.dimensions);
  for (const auto& [action, timing] : timings) {
    table += fmt::format("| {} | {} | {:.1f} |\n", action, timing.calls, 1e3 * timing.seconds);
  }
  fmt::print(stderr, "{}", table);
}

void time_jobs(gpu::Gpu& device) {
  const double rate = int8_rate(device);
  fmt::print(
      "cuBLAS does {:.3g} 8-bit multiply-adds a second here. The floor is each pick with the rows "
      "left, at that rate.\n\n"
      "| job | size | fused (s) | cuBLAS (s) | one pass a pick (s, extrapolated) | CPU (s) | CPU / "
      "fused | fused / floor |\n"
      "|---|---|---|---|---|---|---|---|\n",
      rate);
  for (const Job& job : kJobs) time_job(job, device, rate);
}

/// Each matrix arrives behind much other work on its stream, so reading it too soon finds zeros.
void check_device_matrices(gpu::Gpu& device) {
  const gpu::DeviceArray<std::byte> ballast(device, std::size_t{1} << 28);
  for (const test::StoredMatrix& matrix : test::awkward_matrices(1201, 37)) {
    const gpu::DeviceArray<std::byte> source(device, matrix.bytes);
    const gpu::DeviceArray<std::byte> copy(device, source.size());
    for (const Metric metric : {Metric::kCosine, Metric::kEuclidean}) {
      const OrderOptions options = {.limit = 200, .metric = metric};
      device.clear(copy.data(), copy.size());
      for (int i = 0; i < 100; ++i) device.clear(ballast.data(), ballast.size());
      gpu::check(cudaMemcpyAsync(copy.data(), source.data(), copy.size(), cudaMemcpyDeviceToDevice,
                                 device.stream()),
                 "copying memory");
      require(test::same_bytes(coreset_on_gpu({matrix.at(copy.data()), device.stream()}, options,
                                              {.device = Device::kCuda}),
                               coreset(Vectors(matrix.at(matrix.bytes.data())), options,
                                       {.device = Device::kCpu})),
              "a matrix on the device is ordered otherwise than its host copy");
    }
    for (const Method method : {Method::kDistance, Method::kDiverse}) {
      require(test::is_grouped_alike({matrix.at(copy.data()), device.stream()},
                                     matrix.at(matrix.bytes.data()),
                                     {.options = {.method = method, .groups = 400}, .pins = {5U}}),
              "a matrix on the device is grouped otherwise than its host copy");
    }
  }
  fmt::print("Matrices on the device give the results of their host copies.\n");
}

}  // namespace
}  // namespace divgroup::bench

int main(int argc, char** argv) try {
  using namespace divgroup;
  const std::string_view mode = argc == 2 ? argv[1] : "";
  bench::require(argc == 1 || mode == "--check" || mode == "--batches",
                 "usage: divgroup_gpu_bench [--check | --batches]");
  const gpu::CurrentDevice current(0);
  gpu::Gpu device(GpuOptions{});
  if (mode == "--check") bench::check_device_matrices(device);
  if (mode == "--batches") bench::time_batches(device);
  if (mode.empty()) bench::time_jobs(device);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
