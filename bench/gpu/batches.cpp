#include "bench/gpu/batches.hpp"

#include <fmt/format.h>

#include <bit>
#include <functional>
#include <stdexcept>

#include "divgroup/batch.hpp"
#include "support/random.hpp"

namespace divgroup::bench {
namespace {

struct BatchShape {
  std::size_t items;
  std::size_t rows;
  std::size_t columns;
  std::size_t limit;
};

/// tools/gpu_bundle/torch_batches.py reads them from the printed table.
constexpr BatchShape kBatchShapes[] = {
    {1, 576, 4096, 64}, {32, 576, 4096, 64}, {1024, 100, 384, 10}};

/// The mean of calls that are queued back to back, after one that is not counted.
double milliseconds_of(const gpu::Gpu& device, const std::function<void()>& queue) {
  constexpr int kCalls = 50;
  const gpu::Event start(cudaEventDefault);
  const gpu::Event end(cudaEventDefault);
  queue();
  start.record(device.stream());
  for (int call = 0; call < kCalls; ++call) queue();
  end.record(device.stream());
  end.wait();
  return 1e3 * end.seconds_since(start) / kCalls;
}

double replayed_milliseconds_of(const gpu::Gpu& device, const std::function<void()>& queue) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  gpu::check(cudaStreamBeginCapture(device.stream(), cudaStreamCaptureModeGlobal), "capturing");
  queue();
  gpu::check(cudaStreamEndCapture(device.stream(), &graph), "capturing");
  gpu::check(cudaGraphInstantiate(&replay, graph, 0), "preparing a graph");
  const double milliseconds = milliseconds_of(
      device, [&] { gpu::check(cudaGraphLaunch(replay, device.stream()), "replaying a graph"); });
  gpu::ignore(cudaGraphExecDestroy(replay));
  gpu::ignore(cudaGraphDestroy(graph));
  return milliseconds;
}

void time_batch(gpu::Gpu& device, const BatchShape& shape, NumberType type,
                std::span<const std::byte> values) {
  const auto [items, rows, columns, limit] = shape;
  BatchView batch = {values.data(),
                     type,
                     items,
                     rows,
                     columns,
                     static_cast<std::ptrdiff_t>(rows * columns),
                     static_cast<std::ptrdiff_t>(columns)};
  const BatchOptions options = {.limit = limit};
  const std::vector<std::int64_t> expected = farthest_first_batch(batch, options);
  const gpu::DeviceArray<std::byte> copy(device, values);
  batch.data = copy.data();
  const gpu::DeviceArray<std::int64_t> picks(device, expected.size());
  const gpu::DeviceArray<std::byte> work(device, batch_work_bytes(batch, options));
  fmt::print("| {} | {} | {} | {} | {} |", items, rows, columns, limit,
             type == NumberType::kFloat32 ? "float32" : "bfloat16");
  for (const auto& time : {milliseconds_of, replayed_milliseconds_of}) {
    device.clear(picks.data(), picks.size());
    fmt::print(" {:.3f} |", time(device, [&] {
                 farthest_first_batch_on_gpu(batch, options, {picks.data(), picks.size()},
                                             {device.stream(), work.data(), work.size()});
               }));
    if (device.fetch(picks.data(), picks.size()) != expected)
      throw std::runtime_error("the GPU's picks differ from the CPU's");
  }
  fmt::print(" {:.0f} |\n", static_cast<double>(work.size()) / 1e6);
}

}  // namespace

void time_batches(gpu::Gpu& device) {
  fmt::print("| items | rows | columns | picks | type | ms | ms in a graph | work space, MB |\n");
  fmt::print("|---|---|---|---|---|---|---|---|\n");
  Random random(1);
  for (const BatchShape& shape : kBatchShapes) {
    std::vector<float> singles(shape.items * shape.rows * shape.columns);
    std::vector<std::uint16_t> halves(singles.size());
    for (std::size_t i = 0; i < singles.size(); ++i) {
      singles[i] = static_cast<float>(random.uniform() - 0.5);
      halves[i] = std::bit_cast<std::uint32_t>(singles[i]) >> 16;
    }
    time_batch(device, shape, NumberType::kFloat32, std::as_bytes(std::span(singles)));
    time_batch(device, shape, NumberType::kBfloat16, std::as_bytes(std::span(halves)));
  }
}

}  // namespace divgroup::bench
