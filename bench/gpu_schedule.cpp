// Follows a GPU's schedule for a full order, with the CPU's engine in the GPU's place. It counts
// the steps at which the host would wait, and times the work that stays on the host.
//
//   divgroup_gpu_schedule ROWS DIMENSIONS
//
// The rows are spread out. What a GPU's driver takes to queue the kernels is not in that time.
#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "support/random.hpp"
#include "tests/support/gpu_schedule.hpp"

int main(int argc, char** argv) try {
  using namespace divgroup;
  if (argc != 3) throw std::runtime_error("usage: divgroup_gpu_schedule ROWS DIMENSIONS");
  const std::size_t dimensions = std::stoul(argv[2]);
  std::vector<float> values(std::stoul(argv[1]) * dimensions);
  Random random(1);
  for (float& value : values) value = static_cast<float>(random.below(1 << 20)) - (1 << 19);
  const Vectors vectors(std::exchange(values, {}), dimensions);

  const test::GpuSchedule counts = test::follow_gpu_schedule(vectors, vectors.size());
  fmt::print("{} rounds, {} wakes, {} waits; {:.1f} MB to the host; {:.4f} s of serial host work\n",
             counts.order.work.rounds, counts.order.work.wakes, counts.waits,
             static_cast<double>(counts.bytes_to_host) / 1e6, counts.host_seconds);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
