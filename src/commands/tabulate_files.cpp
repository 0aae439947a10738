#include <utility>

#include "divgroup/tabulate.hpp"
#include "io/corpus/count.hpp"

namespace divgroup {

Tabulated tabulate_files(const SourceFiles& files, TabulateOptions options,
                         const Execution& execution) {
  const auto count = [&](std::vector<std::filesystem::path> corpora) {
    CorpusReader reader(std::move(corpora), files.corpus_options,
                        files.corpora.size() > 1 ? Company::kAmongOthers : Company::kAlone);
    return options.neighbours ? count_neighbours_in(reader, execution)
                              : count_words_in(reader, execution);
  };
  std::vector<Vocabulary> sources;
  if (!options.balance_each) {
    sources.push_back(
        add_counts_files(count(files.corpora), files.counts, files.counts_options, execution));
    return tabulate(std::move(sources), options, execution);
  }
  options.names.clear();
  for (const std::filesystem::path& corpus : files.corpora) {
    sources.push_back(count({corpus}));
    options.names.push_back(input_name(corpus));
  }
  for (Vocabulary& counts : read_counts_files(files.counts, files.counts_options, execution)) {
    sources.push_back(std::move(counts));
  }
  for (const std::filesystem::path& path : files.counts) options.names.push_back(input_name(path));
  return tabulate(std::move(sources), options, execution);
}

}  // namespace divgroup
