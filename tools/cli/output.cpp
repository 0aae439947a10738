#include "output.hpp"

#include <algorithm>

#include "commands.hpp"

namespace divgroup::cli {
namespace {

Content content_of_result(const Arguments& args) {
  if (args.command == run_count || args.distances) return Content::kTable;
  if (args.command == run_group || args.command == run_order) return Content::kTableOrArray;
  if (args.command == run_encode) return Content::kCorpus;
  if (args.command == run_select) return Content::kJsonLines;
  return args.json ? Content::kJson : Content::kSummary;
}

Content content_of_report(const Arguments& args) {
  if (args.command == run_group) return Content::kJson;
  if (args.command == run_order) return Content::kTableOrArray;
  return Content::kHtml;
}

}  // namespace

Outputs::Outputs(const Arguments& args) : result(args.output) {
  check_output_name(args.output, content_of_result(args));
  if (args.command != run_encode) check_output_name(args.report, content_of_report(args));
  if (!args.report.empty()) report.emplace(args.report);
  std::vector<std::filesystem::path> inputs = args.inputs();
  for (const std::filesystem::path& input : inputs) {
    if (report) report->check_spares(input);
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
  if (args.command == run_order && !args.distances && result.append_to(args.start)) {
    inputs.erase(std::ranges::find(inputs, args.start));
  }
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
