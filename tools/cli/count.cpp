#include "commands.hpp"
#include "output.hpp"

namespace divgroup::cli {

void run_count(const Arguments& args, Console& console) {
  Outputs outputs(args);
  Vocabulary vocabulary = count_words(args.corpora, args.corpus_options, args.execution);
  const std::size_t words = vocabulary.size();
  const std::uint64_t tokens = vocabulary.total();
  if (words == 0)
    throw InputError("the corpus has 0 words and 0 tokens; there is nothing to count");
  vocabulary = prune(std::move(vocabulary), args.prune);

  console.erase_bar();
  write_counts(vocabulary, outputs.result);
  outputs.commit();
  const bool pruned = vocabulary.size() < words;
  console.note("words", pruned ? Report::share(vocabulary.size(), words) : Report::number(words));
  console.note("tokens",
               pruned ? Report::share(vocabulary.total(), tokens) : Report::number(tokens));
}

}  // namespace divgroup::cli
