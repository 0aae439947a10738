#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "commands.hpp"
#include "figures.hpp"
#include "inputs.hpp"
#include "output.hpp"

namespace divgroup::cli {
namespace {

void check_usage(const Arguments& args) {
  const Method method = args.group.method;
  if (args.corpora.empty() && args.counts.empty() && args.vectors.empty()) {
    throw UsageError("group needs a corpus (- for standard input), --counts or --vectors");
  }
  const bool diverse = method == Method::kDiverse;
  if ((diverse || method == Method::kDistance) && args.vectors.empty()) {
    throw UsageError(fmt::format(
        "--method {} needs --vectors. To train some on your corpus, unpacked, with fastText:\n"
        "  fasttext skipgram -input corpus.txt -output vectors -minCount 1 -dim 100\n"
        "and then add: --vectors vectors.vec",
        name_of(method)));
  }
  if (!diverse && (args.group.effort != kDefaultEffort || args.group.entropy_slack != 0)) {
    throw UsageError("--effort and --entropy-slack go with --method diverse");
  }
  if (method != Method::kDistance && args.group.metric != Metric::kCosine) {
    throw UsageError("--metric goes with --method distance");
  }
  if (!diverse && method != Method::kEntropy && !args.grouping.empty()) {
    throw UsageError(fmt::format("--init does not work with --method {}", name_of(method)));
  }
}

struct Input {
  Vocabulary vocabulary;
  std::optional<Vectors> vectors;
};

Input read_input(const Arguments& args) {
  std::optional<Vocabulary> counted;
  if (!args.corpora.empty()) counted = count_words(args.corpora, args.execution);
  counted = add_counts_files(std::move(counted), args);
  if (args.vectors.empty()) return {prune(std::move(*counted), args.prune), {}};

  WordVectors table = read_vectors(args.vectors, args.vectors_options, args.execution);
  Vocabulary vocabulary =
      prune(counted ? std::move(*counted) : count_once(table.words), args.prune);
  Vectors vectors = join_vectors(vocabulary.words(), std::move(table), args);
  return {std::move(vocabulary), std::move(vectors)};
}

/// Each word's group in --init, whose number of groups is the default.
std::vector<std::uint32_t> read_initial(const Arguments& args, const WordList& words,
                                        std::optional<std::size_t>& groups, Console& console) {
  const Grouping start = read_grouping(args.grouping, args.grouping_options, args.execution);
  groups = groups.value_or(start.groups());
  if (*groups < start.groups()) {
    throw InputError(
        fmt::format("{}: it has {} groups, more than --groups {}; raise that or leave it out",
                    args.grouping.string(), start.groups(), *groups));
  }
  std::vector<std::uint32_t> initial = start.groups_for(words);
  const std::size_t shared = words.size() - std::ranges::count(initial, kNoGroup);
  if (shared < start.size()) {
    console.warn(fmt::format("{}: {} of its words are not in the vocabulary, and are left out",
                             args.grouping.string(), start.size() - shared));
  }
  return initial;
}

}  // namespace

void run_group(const Arguments& args, Console& console) {
  check_usage(args);
  Output output(args.output);
  std::optional<Output> report = optional_output(args.report);
  auto [vocabulary, vectors] = read_input(args);

  GroupOptions options = args.group;
  std::vector<std::uint32_t> pinned;
  pinned.reserve(args.pinned.size());
  for (const std::string& word : args.pinned)
    pinned.push_back(index_of(vocabulary.words(), word, "--pin"));
  options.pinned = pinned;
  std::vector<std::uint32_t> initial;
  if (!args.grouping.empty())
    initial = read_initial(args, vocabulary.words(), options.groups, console);
  options.initial = initial;

  GroupResult result =
      group({vocabulary.counts(), vectors ? &*vectors : nullptr, &vocabulary.words()}, options,
            args.execution);

  Figures figures;
  figures.json["method"] = name_of(options.method);
  figures.json["seed"] = options.seed;
  figures.lines.push_back({"method", name_of(options.method)});
  figures.add_count("words", vocabulary.size());
  figures.add_count("tokens", vocabulary.total());
  figures.add_count("groups", result.groups);
  if (!options.groups) figures.lines.back().text += " (from Metaphone)";
  figures.add_entropy(result.entropy_bits, result.bound_bits);
  if (vectors) figures.add_diversity(*vectors, result.group_of, result.groups);

  console.erase_bar();
  write_grouping({std::move(vocabulary).words(), std::move(result.group_of)}, output);
  if (report) report->write(figures.json_text());
  output.commit();
  if (report) report->commit();
  for (const auto& [label, text] : figures.lines) console.note(label, text);
}

}  // namespace divgroup::cli
