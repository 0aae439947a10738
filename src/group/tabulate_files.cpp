#include <utility>

#include "divgroup/tabulate.hpp"

namespace divgroup {

Tabulated tabulate_files(const SourceFiles& files, TabulateOptions options,
                         const Execution& execution) {
  const auto count = options.neighbours ? count_neighbours : count_words;
  std::vector<Vocabulary> sources;
  if (!options.balance_each) {
    sources.push_back(add_counts_files(count(files.corpora, execution), files.counts,
                                       files.counts_options, execution));
    return tabulate(std::move(sources), options, execution);
  }
  options.names.clear();
  for (const std::filesystem::path& corpus : files.corpora) {
    sources.push_back(count({corpus}, execution));
    options.names.push_back(input_name(corpus));
  }
  for (Vocabulary& counts : read_counts_files(files.counts, files.counts_options, execution)) {
    sources.push_back(std::move(counts));
  }
  for (const std::filesystem::path& path : files.counts) options.names.push_back(input_name(path));
  return tabulate(std::move(sources), options, execution);
}

}  // namespace divgroup
