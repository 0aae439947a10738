#include <utility>

#include "commands.hpp"
#include "output.hpp"

namespace divgroup::cli {

void run_eval(const Arguments& args, Console& console) {
  Outputs outputs(args);
  const Grouping grouping = read_grouping(args.grouping, args.grouping_options, args.execution);
  EvaluateOptions options = {.corpora = args.corpora,
                             .scan = args.scan,
                             .held_out = args.held_out,
                             .corpus_options = args.corpus_options};
  const std::vector<Vocabulary> counts =
      read_counts_files(args.counts, args.counts_options, args.execution);
  for (std::size_t at = 0; at < counts.size(); ++at) {
    options.sources.push_back({input_name(args.counts[at]), &counts[at]});
  }
  Vectors vectors;
  if (!args.vectors.empty()) {
    WordVectors table = read_vectors(args.vectors, args.vectors_options, args.execution);
    vectors = join_vectors(grouping.words(), table.words, table.vectors, args.execution)
                  .value_or(std::move(table.vectors));
    options.vectors = &vectors;
  }
  const Evaluation evaluation = evaluate(grouping, options, args.execution);

  if (outputs.report)
    outputs.report->write(html_report(evaluation, args.grouping.filename().string()));
  console.erase_bar();
  outputs.result.write(args.json ? evaluation.report.json() : evaluation.report.text());
  outputs.commit();
}

}  // namespace divgroup::cli
