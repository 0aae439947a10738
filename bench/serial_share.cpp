// Measures how much of a full order, or of the diverse method, cannot be shared among threads.
//
//   divgroup_serial_share VECTORS [WORDS]
//   divgroup_serial_share --diverse VECTORS COUNTS GROUPS
//
// The linker sends every call of ThreadTeam::run here, where its tasks run in turn and are timed.
// From those times it also works out what ideal cores would reach. That is a model: it leaves out
// memory bandwidth and the cost of waking threads.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "divgroup/distance.hpp"
#include "divgroup/diverse.hpp"
#include "divgroup/files.hpp"
#include "support/thread_team.hpp"

namespace {

constexpr std::array<std::size_t, 4> kCores = {1, 4, 16, 64};
std::array<double, kCores.size()> seconds_in_tasks;
double seconds_modelling = 0;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage)
void timed_run(
    divgroup::ThreadTeam* team, std::size_t tasks,
    const std::function<void(std::size_t, unsigned)>& task) __asm__("__wrap_" THREAD_TEAM_RUN);

void timed_run(divgroup::ThreadTeam* /*team*/, std::size_t tasks,
               const std::function<void(std::size_t, unsigned)>& task) {
  if (tasks == 1) return task(0, 0);
  std::vector<double> ends(tasks + 1, now());
  for (std::size_t index = 0; index < tasks; ++index) {
    task(index, 0);
    ends[index + 1] = now();
  }
  for (std::size_t i = 0; i < kCores.size(); ++i) {
    std::vector<double> busy(kCores[i]);  // each task goes to the core that is free first
    for (std::size_t index = 0; index < tasks; ++index) {
      *std::ranges::min_element(busy) += ends[index + 1] - ends[index];
    }
    seconds_in_tasks[i] += std::ranges::max(busy);
  }
  seconds_modelling += now() - ends.back();
}

int main(int argc, char** argv) try {
  const bool is_diverse = argc == 5 && argv[1] == std::string_view("--diverse");
  if (!is_diverse && argc != 2 && argc != 3) {
    throw std::runtime_error(
        "usage: divgroup_serial_share VECTORS [WORDS] | --diverse VECTORS COUNTS GROUPS");
  }
  divgroup::WordVectors table =
      divgroup::read_vectors(argv[is_diverse ? 2 : 1], {.words = argc == 3 ? argv[2] : ""});
  divgroup::Vocabulary counted;
  if (is_diverse) {
    counted = divgroup::read_counts(argv[3]);
    table.vectors = divgroup::vectors_for(counted.words(), table);
  }
  const divgroup::Execution alone = {.device = divgroup::Device::kCpu, .threads = 1};
  seconds_in_tasks = {};
  seconds_modelling = 0;
  const double start = now();
  if (is_diverse) {
    divgroup::group_by_diversity(counted.counts(), table.vectors, {.groups = std::stoul(argv[4])},
                                 alone);
  } else {
    divgroup::farthest_first(table.vectors, {}, alone);
  }
  const double total = now() - start - seconds_modelling;
  const double serial = total - seconds_in_tasks[0];
  fmt::print("{:.3f} s on one thread, of which {:.2f}% is serial\n", total, 100 * serial / total);
  for (std::size_t i = 1; i < kCores.size(); ++i) {
    fmt::print("modelled speed-up on {} cores: {:.1f}\n", kCores[i],
               total / (serial + seconds_in_tasks[i]));
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
