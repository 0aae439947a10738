#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "commands.hpp"
#include "figures.hpp"
#include "html_report.hpp"
#include "inputs.hpp"
#include "output.hpp"

namespace divgroup::cli {
namespace {

template <class Number>
void add_spread(Figures& figures, const std::string& key, const std::string& label,
                std::vector<Number> values) {
  std::ranges::sort(values);
  const Number median = values[(values.size() - 1) / 2];
  figures.json[key] = {{"min", values.front()}, {"median", median}, {"max", values.back()}};
  figures.lines.push_back({label, fmt::format("{} to {}, median {}", with_commas(values.front()),
                                              with_commas(values.back()), with_commas(median))});
}

void add_unknown(Figures& figures, std::size_t words, std::uint64_t tokens, const Vocabulary& all) {
  figures.json["unknown_words"] = words;
  figures.json["unknown_tokens"] = tokens;
  figures.json["unknown_rate"] =
      static_cast<double>(tokens) / static_cast<double>(std::max<std::uint64_t>(1, all.total()));
  figures.lines.push_back({"unknown words", with_share(words, all.size())});
  figures.lines.push_back({"unknown tokens", with_share(tokens, all.total())});
}

void add_distinct(Figures& figures, const std::string& key, const Distinct& distinct) {
  figures.json[key] = {{"distinct", distinct.as_words}, {"distinct_encoded", distinct.as_groups}};
  figures.lines.push_back(
      {"distinct " + key, with_share(distinct.as_groups, distinct.as_words) + " after encoding"});
}

void add_operation(Figures& figures, const std::string& key, const std::string& label,
                   const std::optional<Operation>& operation, const CountedGrouping& joined) {
  nlohmann::ordered_json& json = figures.json["scan"][key];
  if (!operation) return figures.lines.push_back({label, "none gains"});
  constexpr std::array kNames = {"add", "swap", "move", "exchange"};
  const char* name = kNames.at(static_cast<std::size_t>(operation->kind));
  const std::string_view word = joined.words[operation->word];
  json = {{"operation", name},
          {"word", word},
          {"group", operation->group},
          {"gain_bits", operation->gain_bits}};
  std::string text = fmt::format("{} {:?} to group {}", name, word, operation->group);
  if (const std::uint32_t other = operation->other_word; other != kNoWord) {
    json["other_word"] = joined.words[other];
    text += fmt::format(", {:?} out of group {}", joined.words[other], joined.group_of[other]);
  }
  figures.lines.push_back(
      {label, fmt::format("{}: gains {:.6g} bits", text, operation->gain_bits)});
}

}  // namespace

void run_eval(const Arguments& args, Console& console) {
  std::optional<Output> page = optional_output(args.report);
  const Grouping grouping = read_grouping(args.grouping, args.grouping_options, args.execution);
  std::optional<CorpusEvaluation> corpus;
  std::optional<Vocabulary> counted;
  if (!args.corpora.empty()) {
    corpus = evaluate_corpus(grouping, args.corpora, args.execution);
    counted = std::move(corpus->vocabulary);
    if (counted->size() == 0)
      throw InputError("the corpus has 0 words and 0 tokens; there is nothing to measure");
  }
  counted = add_counts_files(std::move(counted), args);
  const CountedGrouping joined = counted ? join_counts(grouping, *counted)
                                         : join_counts(grouping, count_once(grouping.words()));
  const std::span counts = std::span(joined.counts).first(grouping.size());
  const Balance balance = evaluate_balance(counts, grouping.group_of(), grouping.groups());

  Figures figures;
  figures.add_count("words", grouping.size());
  figures.add_count("groups", grouping.groups());
  figures.add_count("tokens", counted ? counted->total() : grouping.size());
  if (!counted) figures.lines.back().text += " (no corpus or --counts, so each word counts 1)";
  figures.add_entropy(balance.entropy_bits, balance.bound_bits);
  add_spread(figures, "group_size", "words in a group", balance.sizes);
  add_spread(figures, "group_load", "tokens in a group", balance.loads);
  if (!args.vectors.empty()) {
    WordVectors table = read_vectors(args.vectors, args.vectors_options, args.execution);
    figures.add_diversity(join_vectors(grouping.words(), std::move(table), args),
                          grouping.group_of(), grouping.groups());
  }
  const std::size_t unknown_words = joined.words.size() - grouping.size();
  if (counted) add_unknown(figures, unknown_words, joined.unknown_tokens, *counted);
  if (corpus) {
    add_distinct(figures, "bigrams", corpus->bigrams);
    add_distinct(figures, "trigrams", corpus->trigrams);
    add_distinct(figures, "sentences", corpus->sentences);
  }
  if (args.scan) {
    const ScanResult best = scan(joined.counts, joined.group_of, grouping.groups(), args.execution);
    add_operation(figures, "best_move_or_exchange", "best move or exchange",
                  best.best_move_or_exchange, joined);
    if (unknown_words > 0)
      add_operation(figures, "best_add_or_swap", "best add or swap", best.best_add_or_swap, joined);
  }

  std::string table;
  for (const auto& [label, text] : figures.lines) table += summary_line(label, text);
  if (page)
    page->write(
        html_report({args.grouping.filename().string(), grouping, counts, balance, figures}));
  console.erase_bar();
  print_result(args.json ? figures.json_text() : table);
  if (page) page->commit();
}

}  // namespace divgroup::cli
