#include "commands.hpp"
#include "output.hpp"

namespace divgroup::cli {

void run_count(const Arguments& args, Console& console) {
  Output output(args.output);
  Vocabulary vocabulary = count_words(args.corpora, args.execution);
  const std::size_t words = vocabulary.size();
  const std::uint64_t tokens = vocabulary.total();
  if (words == 0)
    throw InputError("the corpus has 0 words and 0 tokens; there is nothing to count");
  vocabulary = prune(std::move(vocabulary), args.prune);

  console.erase_bar();
  write_counts(vocabulary, output);
  output.commit();
  const bool pruned = vocabulary.size() < words;
  console.note("words", pruned ? with_share(vocabulary.size(), words) : with_commas(words));
  console.note("tokens", pruned ? with_share(vocabulary.total(), tokens) : with_commas(tokens));
}

}  // namespace divgroup::cli
