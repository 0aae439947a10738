#include "commands.hpp"
#include "output.hpp"

namespace divgroup::cli {

void run_order(const Arguments& args, Console& console) {
  Outputs outputs(args);
  const WordVectors table = read_vectors(args.vectors, args.vectors_options, args.execution);
  const WordList& words = table.words;
  OrderOptions options = args.order;
  const bool cosine = options.metric == Metric::kCosine;
  options.assign = outputs.report.has_value();
  if (!args.start.empty()) options.start = read_order(args.start, words, args.execution);
  if (args.first_word) options.first = words.index_of(*args.first_word, "--first");
  const Coreset result = coreset(table.vectors, options, args.execution);

  console.erase_bar();
  args.distances ? write_distances(words, result, outputs.result)
                 : write_order(words, result.picks, outputs.result);
  if (outputs.report) write_assignment(words, result, *outputs.report);
  outputs.commit();
  console.note("words ordered", Report::share(result.picks.size(), words.size()));
  console.note("dimensions", Report::number(table.vectors.dimensions()));
  if (const std::size_t missing = table.vectors.count_missing(); cosine && missing > 0) {
    console.note(
        "without vectors",
        Report::number(missing) + (options.radius ? ", which are left out" : ", which come last"));
  }
}

}  // namespace divgroup::cli
