#include "output.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "commands.hpp"

namespace divgroup::cli {
namespace {

/// The temporary files of the open outputs. A command has at most two.
std::array<std::atomic<const char*>, 2> temporary_files;

void clean_up_and_stop(int signal) {
  for (const auto& file : temporary_files) {
    if (const char* path = file.load()) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void handle_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (std::signal(signal, clean_up_and_stop) == SIG_IGN) std::signal(signal, SIG_IGN);  // nohup
  }
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size then fails a write, as a full disk does
}

Output::Output(const std::filesystem::path& path)
    : OutputFile(path),
      temporary_(temporary_path()),
      slot_(temporary_files[temporary_files[0] == nullptr ? 0 : 1]) {
  slot_ = temporary_.c_str();
}

Output::~Output() { slot_ = nullptr; }

Outputs::Outputs(const Arguments& args) : result(args.output) {
  if (!args.report.empty()) report.emplace(args.report);
  // A grouping may replace the one that it started from, and new picks may follow their start.
  const bool replaces = !result.temporary_path().empty();
  std::vector<std::filesystem::path> inputs = args.inputs();
  for (const std::filesystem::path& input : inputs) {
    if (report) report->check_spares(input);
  }
  if (args.command == run_group && replaces) inputs.erase(std::ranges::find(inputs, args.grouping));
  if (args.command == run_order && !replaces) inputs.erase(std::ranges::find(inputs, args.start));
  for (const std::filesystem::path& input : inputs) result.check_spares(input);
  if (report) report->check_spares(result);
}

void Outputs::commit() {
  result.commit();
  if (report) report->commit();
}

void print_result(std::string_view text) {
  OutputFile out("-");
  out.write(text);
  out.commit();
}

}  // namespace divgroup::cli
