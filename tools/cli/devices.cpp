#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands.hpp"
#include "output.hpp"

namespace divgroup::cli {
namespace {

/// Prints a table that can be pasted into a report, and returns whether the devices agreed.
bool check(Execution execution, Device device, Console& console) {
  execution.device = device;
  const bool gpu = device == Device::kCuda;
  std::string table =
      fmt::format("\n| problem | {} (s) | {} (s) | speed-up | result |\n|---|---|---|---|---|\n",
                  gpu ? "cuda" : "cpu", gpu ? "cpu" : "reference");
  bool agreed = true;
  for (const CheckResult& result : check_device(execution)) {
    agreed = agreed && result.same;
    table += fmt::format("| {} | {:.4f} | {:.4f} | {:.2f} | {} |\n", result.problem, result.seconds,
                         result.baseline_seconds, result.baseline_seconds / result.seconds,
                         result.same ? "same" : "DIFFERENT");
  }
  console.erase_bar();
  print_result(table);
  return agreed;
}

}  // namespace

void run_devices(const Arguments& args, Console& console) {
  const Devices devices = list_devices();
  std::string text = fmt::format("divgroup {}\n", version());
  text += summary_line(
      "cpu", fmt::format("{} threads, {} (can run: {})", devices.threads, devices.instruction_set,
                         fmt::join(devices.instruction_sets, ", ")));
  text += summary_line("reference", "plain loops on one thread");
  if (devices.gpus.empty()) text += summary_line("cuda", "not available: " + devices.why_no_gpu);
  for (std::size_t index = 0; index < devices.gpus.size(); ++index) {
    const GpuDescription& gpu = devices.gpus[index];
    text += summary_line(fmt::format("cuda, --gpu {}", index),
                         fmt::format("{}, compute capability {}.{}, {} MiB", gpu.name, gpu.major,
                                     gpu.minor, with_commas(gpu.memory_bytes >> 20)));
  }
  print_result(text);
  if (!args.check) return;

  bool agreed = check(args.execution, Device::kCpu, console);
  if (devices.gpus.empty()) {
    print_result("\nThe GPU check did not run: there is no GPU to use.\n");
  } else {
    agreed = check(args.execution, Device::kCuda, console) && agreed;
  }
  if (!agreed) throw DeviceError("the devices disagree; please report the output above");
}

}  // namespace divgroup::cli
