#include <fmt/format.h>

#include "commands.hpp"
#include "inputs.hpp"
#include "output.hpp"

namespace divgroup::cli {

void run_order(const Arguments& args, Console& console) {
  Output output(args.output);
  std::optional<Output> assignment = optional_output(args.report);
  const WordVectors table = read_vectors(args.vectors, args.vectors_options, args.execution);
  const WordList& words = table.words;
  OrderOptions options = args.order;
  const bool cosine = options.metric == Metric::kCosine;
  options.assign = assignment.has_value();
  if (!args.start.empty()) options.start = read_order(args.start, words, args.execution);
  if (args.first_word) {
    options.first = index_of(words, *args.first_word, "--first");
    if (cosine && table.vectors.is_missing(*options.first)) {
      throw InputError(
          fmt::format("--first {:?}: its vector is zero; choose another word", *args.first_word));
    }
  }
  const Coreset result = coreset(table.vectors, options, args.execution);

  console.erase_bar();
  args.distances ? write_distances(words, result, output)
                 : write_order(words, result.picks, output);
  if (assignment) write_assignment(words, result, *assignment);
  output.commit();
  if (assignment) assignment->commit();
  console.note("words ordered", with_share(result.picks.size(), words.size()));
  console.note("dimensions", with_commas(table.vectors.dimensions()));
  if (const std::size_t missing = words.size() - count_present(table.vectors);
      cosine && missing > 0) {
    console.note("without vectors", with_commas(missing) + (options.radius ? ", which are left out"
                                                                           : ", which come last"));
  }
}

}  // namespace divgroup::cli
