#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands.hpp"
#include "output.hpp"

namespace divgroup::cli {
namespace {

std::string summary_line(std::string label, std::string text) {
  return Report::Line{std::move(label), std::move(text)}.printed();
}

/// Prints a table that can be pasted into a report, and returns whether the devices agreed.
bool print_check(const DeviceCheck& check) {
  std::string table = fmt::format(
      "\n| {} | {} (s) | {} (s) | speed-up | result |\n|---|---|---|---|---|\n",
      check.whole_jobs ? "job" : "problem", choice_name(check.device), choice_name(check.baseline));
  bool agreed = true;
  for (const CheckResult& result : check.results) {
    agreed = agreed && result.same;
    table += fmt::format("| {0} | {1:.4f} | {2}{3:.4f} | {2}{4:.2f} | {5}{6} |\n", result.problem,
                         result.seconds, result.baseline_finished ? "" : "over ",
                         result.baseline_seconds, result.baseline_seconds / result.seconds,
                         result.same ? "same" : "DIFFERENT",
                         result.baseline_finished ? "" : " first picks");
  }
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
                                     gpu.minor, Report::number(gpu.memory_bytes >> 20)));
  }
  print_result(text);
  if (!args.check) return;

  const std::vector<DeviceCheck> checks = check_devices(args.execution);
  console.erase_bar();
  bool agreed = true;
  for (const DeviceCheck& check : checks) agreed = print_check(check) && agreed;
  if (devices.gpus.empty()) print_result("\nThe GPU check did not run: there is no GPU to use.\n");
  if (!agreed) throw DeviceError("the devices disagree; please report the output above");
}

}  // namespace divgroup::cli
