#include <fmt/format.h>
#include <unistd.h>

#include "commands.hpp"
#include "output.hpp"

namespace divgroup::cli {

void run_select(const Arguments& args, Console& console) {
  check_select_options(args.select);
  Outputs outputs(args);
  const Selector selector(args.vectors.empty()
                              ? WordVectors{}
                              : read_vectors(args.vectors, args.vectors_options, args.execution));

  Execution execution = args.execution;
  if (args.output == "-" && isatty(STDOUT_FILENO) != 0) execution.on_progress = {};
  console.erase_bar();
  const SelectSummary summary =
      select_lines(selector, args.candidates, outputs.result, args.select, execution);
  outputs.commit();

  console.note("lines", Report::number(summary.lines));
  if (summary.short_lines > 0) {
    console.note("with fewer than k", Report::share(summary.short_lines, summary.lines));
  }
  if (!args.vectors.empty()) {
    console.note("without vectors", Report::number(summary.tokens_without_vectors) +
                                        " words, each counted once a line");
  }
  if (summary.smallest_eigenvalue) {
    console.note("least eigenvalue",
                 fmt::format("{:.6g}, before repair", *summary.smallest_eigenvalue));
  }
  if (summary.unconverged_lines > 0) {
    console.note("ADMM at its limit", Report::share(summary.unconverged_lines, summary.lines));
  }
}

}  // namespace divgroup::cli
