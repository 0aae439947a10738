#include <utility>

#include "commands.hpp"
#include "divgroup/join.hpp"
#include "output.hpp"

namespace divgroup::cli {
namespace {

struct Input {
  Tabulated counted;
  std::optional<Vectors> vectors;
};

Input read_input(const Arguments& args, const WordList* frozen) {
  const TabulateOptions options = {.neighbours = needs_neighbours(args.group.method),
                                   .balance_each = args.group.balance_each,
                                   .prune = args.prune,
                                   .by_token_id = takes_token_ids(args.output),
                                   .first = frozen};
  Tabulated counted;
  const bool has_counts = !args.corpora.empty() || !args.counts.empty();
  if (has_counts) {
    counted = tabulate_files(args.source_files(), options, args.execution);
  }
  if (args.vectors.empty()) return {std::move(counted), {}};

  WordVectors table = read_vectors(args.vectors, args.vectors_options, args.execution);
  if (!has_counts) {
    counted =
        tabulate({Vocabulary::once_each(distinct_names(table.words))}, options, args.execution);
  }
  Vectors vectors =
      join_vectors(counted.vocabulary.words(), table.words, table.vectors, args.execution)
          .value_or(std::move(table.vectors));
  return {std::move(counted), std::move(vectors)};
}

}  // namespace

void run_group(const Arguments& args, Console& console) {
  if (args.corpora.empty() && args.counts.empty() && args.vectors.empty()) {
    throw OptionError("group needs a corpus (- for standard input), --counts or --vectors");
  }
  check_group_options(args.group, !args.vectors.empty(), !args.grouping.empty());
  Outputs outputs(args);
  Grouping start;
  if (!args.grouping.empty())
    start = read_grouping(args.grouping, args.grouping_options, args.execution);
  auto [counted, vectors] = read_input(args, args.group.freeze ? &start.words() : nullptr);
  auto& [vocabulary, table] = counted;
  const WordList& words = vocabulary.words();

  GroupOptions options = args.group;
  std::vector<std::uint32_t> pinned;
  pinned.reserve(args.words.size());
  for (const std::string& word : args.words) pinned.push_back(words.index_of(word, "--pin"));
  options.pinned = std::move(pinned);
  if (!args.grouping.empty()) start_from(start, words, options);
  const GroupInput input = {vocabulary.counts(), vectors ? &*vectors : nullptr, &words,
                            table ? &*table : nullptr};
  GroupResult result = group(input, options, args.execution);
  const Report report = group_report(input, options, result, Terms::kFlags);

  console.erase_bar();
  write_grouping({std::move(vocabulary).words(), std::move(result.group_of), result.per_word},
                 outputs.result);
  if (outputs.report) outputs.report->write(report.json());
  outputs.commit();
  for (const auto& [label, text] : report.lines) console.note(label, text);
}

}  // namespace divgroup::cli
