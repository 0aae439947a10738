#include <utility>

#include "commands.hpp"
#include "output.hpp"

namespace divgroup::cli {
namespace {

struct Input {
  Vocabulary vocabulary;
  std::optional<Vectors> vectors;
};

Input read_input(const Arguments& args) {
  Vocabulary counted = add_counts_files(count_words(args.corpora, args.execution), args.counts,
                                        args.counts_options, args.execution);
  if (args.vectors.empty()) return {prune(std::move(counted), args.prune), {}};

  WordVectors table = read_vectors(args.vectors, args.vectors_options, args.execution);
  if (args.corpora.empty() && args.counts.empty()) counted = Vocabulary::once_each(table.words);
  Vocabulary vocabulary = prune(std::move(counted), args.prune);
  Vectors vectors = join_vectors(vocabulary.words(), table.words, table.vectors)
                        .value_or(std::move(table.vectors));
  return {std::move(vocabulary), std::move(vectors)};
}

}  // namespace

void run_group(const Arguments& args, Console& console) {
  if (args.corpora.empty() && args.counts.empty() && args.vectors.empty()) {
    throw OptionError("group needs a corpus (- for standard input), --counts or --vectors");
  }
  check_group_options(args.group, !args.vectors.empty(), !args.grouping.empty());
  Outputs outputs(args);
  auto [vocabulary, vectors] = read_input(args);
  const WordList& words = vocabulary.words();

  GroupOptions options = args.group;
  std::vector<std::uint32_t> pinned;
  pinned.reserve(args.pinned.size());
  for (const std::string& word : args.pinned) pinned.push_back(words.index_of(word, "--pin"));
  options.pinned = std::move(pinned);
  if (!args.grouping.empty()) {
    start_from(read_grouping(args.grouping, args.grouping_options, args.execution), words, options,
               args.execution);
  }
  const GroupInput input = {vocabulary.counts(), vectors ? &*vectors : nullptr, &words};
  GroupResult result = group(input, options, args.execution);
  const Report report = group_report(input, options, result);

  console.erase_bar();
  write_grouping({std::move(vocabulary).words(), std::move(result.group_of)}, outputs.result);
  if (outputs.report) outputs.report->write(report.json());
  outputs.commit();
  for (const auto& [label, text] : report.lines) console.note(label, text);
}

}  // namespace divgroup::cli
