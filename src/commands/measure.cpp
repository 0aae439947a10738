#include "commands/inputs.hpp"
#include "grouping/keep_entropy.hpp"

// The commands that only report.
namespace divgroup::commands {

Sweep sweep(const Inputs& inputs, const SweepOptions& options, const Execution& execution) {
  if (inputs.loaded.counts) return divgroup::sweep(*inputs.loaded.counts, options, execution);
  if (!has_count_files(inputs)) {
    throw OptionError("sweep needs a corpus (- for standard input) or --counts");
  }
  if (options.keep_entropy) check_keep_entropy(*options.keep_entropy, !options.groups.empty());
  const Tabulated counted = tabulate_files(inputs, {.prune = inputs.prune}, execution);
  return divgroup::sweep(counted.vocabulary.counts(), options, execution);
}

Report show(const Inputs& inputs, ShowOptions options, const Execution& execution) {
  if (options.words.empty() && options.groups.empty()) {
    throw OptionError("show needs a word or --group");
  }
  Grouping read;
  const Grouping& grouping = grouping_in(inputs, read, execution);
  const Vocabulary counts = tabulate_files(inputs, {}, execution).vocabulary;
  if (counts.size() > 0) options.counts = &counts;
  return divgroup::show(grouping, options);
}

Evaluation eval(const Inputs& inputs, EvaluateOptions options, const Execution& execution) {
  Grouping read;
  const Grouping& grouping = grouping_in(inputs, read, execution);
  const std::vector<Vocabulary> counts =
      read_counts_files(inputs.counts, inputs.counts_options, execution);
  for (std::size_t at = 0; at < counts.size(); ++at) {
    options.sources.push_back({input_name(inputs.counts[at]), &counts[at]});
  }
  InputVectors vectors(inputs, execution);
  vectors.join(grouping.words(), execution);
  options.vectors = vectors.rows;
  options.corpora = inputs.corpora;
  options.corpus_options = inputs.corpus_options;
  options.lines = inputs.loaded.lines;
  return evaluate(grouping, options, execution);
}

}  // namespace divgroup::commands
