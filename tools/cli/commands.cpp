#include "commands.hpp"

#include <unistd.h>

#include <utility>

#include "output.hpp"

namespace divgroup::cli {
namespace {

/// For a command that writes as it goes, where a bar would garble the text on a terminal.
Execution streaming(const Arguments& args) {
  Execution execution = args.execution;
  if (args.output == "-" && isatty(STDOUT_FILENO) != 0) execution.on_progress = {};
  return execution;
}

Content content_of_report(const Arguments& args) {
  return args.json ? Content::kJson : Content::kSummary;
}

void write_report(const Report& report, const Arguments& args, Outputs& outputs, Console& console) {
  console.erase_bar();
  outputs.result.write(args.json ? report.json() : report.text());
  outputs.commit();
}

}  // namespace

void run_count(const Arguments& args, Console& console) {
  Outputs outputs(args, Content::kTable);
  const auto [vocabulary, is_empty, report] = commands::count(args, false, args.execution);
  if (is_empty) throw InputError("the corpus has 0 words and 0 tokens; there is nothing to count");
  console.erase_bar();
  write_counts(vocabulary, outputs.result);
  outputs.commit();
  console.summarise(report);
}

void run_group(const Arguments& args, Console& console) {
  check_grouping_output(args.output, args.grouping_output);
  Outputs outputs(args, Content::kTableOrArray, Content::kJson);
  auto [words, result, report] = commands::group(args,
                                                 {args.group,
                                                  {args.words.begin(), args.words.end()},
                                                  takes_token_ids(args.output),
                                                  args.vocab_size},
                                                 args.execution);
  console.erase_bar();
  write_grouping({std::move(words), std::move(result.group_of), result.per_word}, outputs.result,
                 args.grouping_output);
  if (outputs.report) outputs.report->write(report.json());
  outputs.commit();
  console.summarise(report);
}

void run_sweep(const Arguments& args, Console& console) {
  Outputs outputs(args, content_of_report(args));
  const Sweep found =
      commands::sweep(args, {args.numbers, args.group.keep_entropy}, args.execution);
  const std::filesystem::path& first = args.corpora.empty() ? args.counts[0] : args.corpora[0];
  if (outputs.page) outputs.page->write(html_report(found, input_name(first.filename())));
  write_report(found.report, args, outputs, console);
}

void run_show(const Arguments& args, Console& console) {
  Outputs outputs(args, content_of_report(args));
  const ShowOptions options = {.words = args.words, .groups = args.numbers, .limit = args.limit};
  write_report(commands::show(args, options, args.execution), args, outputs, console);
}

void run_order(const Arguments& args, Console& console) {
  Outputs outputs(args, args.distances ? Content::kTable : Content::kTableOrArray,
                  Content::kTableOrArray);
  commands::OrderRequest request = args.order;
  request.options.assign = outputs.report.has_value();
  request.coverage = outputs.page.has_value();
  const auto [words, found, report, coverage] = commands::order(args, request, args.execution);
  console.erase_bar();
  args.distances ? write_distances(words, found, outputs.result)
                 : write_order(words, found.picks, outputs.result);
  if (outputs.report) write_assignment(words, found, *outputs.report);
  if (outputs.page && coverage)
    outputs.page->write(html_report(*coverage, input_name(args.vectors.filename())));
  outputs.commit();
  console.summarise(report);
}

void run_encode(const Arguments& args, Console& console) {
  console.summarise(commands::encode(args, args.encode, args.output, args.report, streaming(args)));
}

void run_eval(const Arguments& args, Console& console) {
  Outputs outputs(args, content_of_report(args));
  const Evaluation found = commands::eval(args, args.eval, args.execution);
  if (outputs.page) outputs.page->write(html_report(found, args.grouping.filename().string()));
  write_report(found.report, args, outputs, console);
}

void run_select(const Arguments& args, Console& console) {
  Outputs outputs(args, Content::kJsonLines);
  const Report report =
      commands::select(args, args.candidates, outputs.result, args.select, streaming(args));
  outputs.commit();
  console.summarise(report);
}

}  // namespace divgroup::cli
