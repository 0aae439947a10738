#include "output.hpp"

#include <algorithm>

#include "commands.hpp"

namespace divgroup::cli {

Outputs::Outputs(const Arguments& args, Content of_result, Content of_report)
    : result(args.output) {
  check_output_name(args.output, of_result);
  check_output_name(args.report, of_report);
  check_output_name(args.html, Content::kHtml);
  if (!args.report.empty()) report.emplace(args.report);
  if (!args.html.empty()) page.emplace(args.html);
  std::vector<std::filesystem::path> inputs = args.inputs();
  for (const std::filesystem::path& input : inputs) {
    if (report) report->check_spares(input);
    if (page) page->check_spares(input);
  }
  // A grouping may replace the one that it only adds to, and new picks may follow their start.
  if (args.command == run_group && result.replaces(args.grouping)) {
    if (!args.group.freeze) {
      throw OptionError(
          "the output would replace --init's file, though its words may move or be dropped; add "
          "--freeze, or write to another file");
    }
    inputs.erase(std::ranges::find(inputs, args.grouping));
  }
  if (args.command == run_order && !args.distances && result.append_to(args.order.start_file)) {
    inputs.erase(std::ranges::find(inputs, args.order.start_file));
  }
  for (const std::filesystem::path& input : inputs) result.check_spares(input);
  if (report) report->check_spares(result);
  if (page) page->check_spares(result);
  if (page && report) page->check_spares(*report);
}

void Outputs::commit() {
  result.commit();
  if (report) report->commit();
  if (page) page->commit();
}

void print_result(std::string_view text) {
  OutputFile out("-");
  out.write(text);
  out.commit();
}

}  // namespace divgroup::cli
