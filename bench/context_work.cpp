// Counts what `context` would ask of a GPU, and measures the work that would stay on the host.
//
//   divgroup_context_work CORPUS GROUPS
//
// The linker sends the library's call of make_tile_chooser here. That cuts the search into the
// GPU's batches. The CPU makes their lists once, and later runs are handed those, as by a GPU that
// took no time. So the host's time leaves out CUDA's own calls. It also
// says how much of that time would pass while the GPU works on the next batch.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/tile_traffic.hpp"
#include "divgroup/corpus.hpp"
#include "divgroup/group.hpp"
#include "divgroup/tabulate.hpp"

namespace {

using namespace divgroup;

std::optional<bench::TileTraffic> traffic;  // while there is none, the search runs as it is
std::vector<std::vector<ListWord>> made_lists;
double seconds_overlapped = 0;

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

std::unique_ptr<Chooser> real_chooser(const ColumnLoads& loads, const cpu::Kernels& kernels,
                                      const Screening& screen) __asm__("__real_" TILE_CHOOSER);

// NOLINTNEXTLINE(misc-use-internal-linkage)
std::unique_ptr<Chooser> counted_chooser(const ColumnLoads& loads, const cpu::Kernels& kernels,
                                         const Screening& screen) __asm__("__wrap_" TILE_CHOOSER);

std::unique_ptr<Chooser> counted_chooser(const ColumnLoads& loads, const cpu::Kernels& kernels,
                                         const Screening& screen) {
  if (!traffic) return real_chooser(loads, kernels, screen);
  const auto list = [screen, batch = std::size_t{0}](TileCostTask task,
                                                     std::span<ListWord> lists) mutable {
    if (task.meanwhile)
      task.meanwhile = [place = task.meanwhile] { seconds_overlapped += seconds_of(place); };
    traffic->run(task, lists, [&](const TileCostTask& alone, std::span<ListWord> out) {
      if (batch == made_lists.size()) screen.list(alone, made_lists.emplace_back(out.size()));
      std::ranges::copy(made_lists[batch++], out.begin());
    });
  };
  return real_chooser(loads, kernels, {list, gpu::kGpuScreenPace});
}

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: divgroup_context_work CORPUS GROUPS");
  std::vector<Vocabulary> sources;
  sources.push_back(count_neighbours({argv[1]}));
  const auto counted = tabulate(std::move(sources), {.neighbours = true});
  std::vector<std::uint32_t> first;
  const auto run_group = [&] {
    const GroupResult result =
        group({.counts = counted.vocabulary.counts(), .table = &*counted.table},
              {.method = Method::kContext, .groups = std::stoul(argv[2])},
              {.device = Device::kCpu, .threads = 1});
    if (first.empty()) first = result.group_of;
    if (result.group_of != first) throw std::runtime_error("two runs disagreed");
  };
  traffic.emplace();
  run_group();
  std::array<double, 3> whole = {};
  std::array<double, 3> host = {};
  std::array<double, 3> alone = {};
  for (std::size_t run = 0; run < whole.size(); ++run) {
    traffic.reset();
    whole[run] = seconds_of(run_group);
    traffic.emplace();
    seconds_overlapped = 0;
    host[run] = seconds_of(run_group);
    alone[run] = host[run] - seconds_overlapped;
  }
  for (auto* times : {&whole, &host, &alone}) std::ranges::sort(*times);
  fmt::print("counted: {} launches, {} waits, {} allocations, {:.1f} MB up, {:.1f} MB down\n",
             traffic->launches, traffic->waits, traffic->allocations,
             static_cast<double>(traffic->uploaded_bytes) / 1e6,
             static_cast<double>(traffic->downloaded_bytes) / 1e6);
  fmt::print("measured, as medians: {:.3f} s on one thread\n", whole[1]);
  fmt::print("  stays on the host: {:.3f} s, {:.1f}%\n", host[1], 100 * host[1] / whole[1]);
  fmt::print("  of which not overlapped: {:.3f} s, {:.1f}%\n", alone[1], 100 * alone[1] / whole[1]);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
