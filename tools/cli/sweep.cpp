#include "commands.hpp"
#include "output.hpp"

namespace divgroup::cli {

void run_sweep(const Arguments& args, Console& console) {
  if (args.corpora.empty() && args.counts.empty()) {
    throw OptionError("sweep needs a corpus (- for standard input) or --counts");
  }
  const SweepOptions options = {args.numbers, args.group.keep_entropy};
  check_sweep_options(options);
  Outputs outputs(args);
  const Tabulated counted =
      tabulate_files(args.source_files(), {.prune = args.prune}, args.execution);
  const Sweep found = sweep(counted.vocabulary.counts(), options, args.execution);
  const std::filesystem::path& first = args.corpora.empty() ? args.counts[0] : args.corpora[0];
  if (outputs.report) outputs.report->write(html_report(found, input_name(first.filename())));
  console.erase_bar();
  outputs.result.write(args.json ? found.report.json() : found.report.text());
  outputs.commit();
}

}  // namespace divgroup::cli
