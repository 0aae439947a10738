#include "divgroup/evaluate.hpp"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "data/renumber.hpp"
#include "divgroup/error.hpp"
#include "io/corpus/open_text.hpp"
#include "metrics/corpus_metrics.hpp"
#include "metrics/recovery.hpp"
#include "metrics/source_balance.hpp"
#include "report/evaluation_report.hpp"
#include "support/options.hpp"
#include "support/progress.hpp"

namespace divgroup {
namespace {

void check_evaluate_options(const Grouping& grouping, const EvaluateOptions& options) {
  if ((!options.held_out.empty() || options.held_out_lines) && options.corpora.empty() &&
      !options.lines) {
    throw OptionError(fmt::format("{} needs a corpus, to train the model that recovers its words",
                                  option::kHeldOut.name()));
  }
  if (options.scan && grouping.per_word() > 1) {
    throw InputError(fmt::format("{} needs one group a word, but the grouping has {}; leave it out",
                                 option::kScan.name(), grouping.per_word()));
  }
}

/// The counts and the sources that have words.
std::vector<NamedCounts> counts_with_words(const EvaluateOptions& options,
                                           const Execution& execution) {
  std::vector<NamedCounts> all;
  if (options.counts != nullptr && options.counts->size() > 0) {
    all.push_back({"counts", options.counts});
  }
  for (const NamedCounts& source : options.sources) {
    if (source.counts != nullptr && source.counts->size() > 0) {
      all.push_back(source);
    } else {
      note(execution, "empty source", source.name);
    }
  }
  return all;
}

/// Fills in the corpus, its sources and the recovery, if the options have text.
void measure_texts(const Grouping& grouping, const GroupSets& sets, const EvaluateOptions& options,
                   Evaluation& result, const Execution& execution) {
  const std::size_t texts = options.corpora.size() + options.held_out.size() +
                            (options.lines ? 1 : 0) + (options.held_out_lines ? 1 : 0);
  const Company company = texts > 1 ? Company::kAmongOthers : Company::kAlone;
  const TextStream text =
      open_text(options.corpora, options.lines, options.corpus_options, company);
  const TextStream held_out =
      open_text(options.held_out, options.held_out_lines, options.corpus_options, company);
  if (text.names.empty()) return;
  TextMeasures measures = evaluate_text(grouping, sets, text, !held_out.names.empty(), execution);
  if (measures.corpus.vocabulary.size() == 0) {
    throw InputError("the corpus has 0 words and 0 tokens; there is nothing to measure");
  }
  result.corpus = std::move(measures.corpus);
  result.sources = std::move(measures.sources);
  if (held_out.names.empty()) return;
  report_progress(execution, "modelling bigrams", 0, 0);
  const BigramModel model(std::exchange(measures.pairs, {}), sets.set_of);
  result.recovery = measure_recovery(grouping, model, held_out, execution);
}

void add_balances(const Grouping& grouping, std::span<const NamedCounts> sources,
                  std::vector<SourceBalance>& balances, const Execution& execution) {
  if (sources.empty()) return;
  const WordIndex index(grouping.words());
  const SourceMeter meter(grouping);
  ThreadTeam team(execution.threads);
  for (std::size_t at = 0; at < sources.size(); ++at) {
    report_progress(execution, "measuring sources", at, sources.size());
    const Vocabulary& counted = *sources[at].counts;
    const std::vector<std::uint32_t> words =
        places_among(grouping.words(), index, counted.words(), team);
    balances.push_back(meter.balance(sources[at].name, words, counted.counts()));
  }
}

/// A routing table's balance on all the counts. Other groupings need none.
std::optional<SourceBalance> lone_balance(const Grouping& grouping, const CountedGrouping& joined) {
  if (grouping.groups() > kMostExperts) return std::nullopt;
  const SourceMeter meter(grouping);
  if (!meter.by_token_id()) return std::nullopt;
  std::vector<std::uint32_t> words(joined.counts.size());
  std::iota(words.begin(), words.end(), 0);
  return meter.balance("all tokens", words, joined.counts);
}

}  // namespace

Evaluation evaluate(const Grouping& grouping, const EvaluateOptions& options,
                    const Execution& execution) {
  check_evaluate_options(grouping, options);
  std::vector<NamedCounts> parts = counts_with_words(options, execution);
  const GroupSets sets(grouping);
  Evaluation result;
  measure_texts(grouping, sets, options, result, execution);
  if (result.sources.size() + parts.size() > 1) {
    add_balances(grouping, parts, result.sources, execution);
  } else {
    result.sources.clear();
  }

  const auto step = [&](std::uint64_t done) { report_progress(execution, "measuring", done, 3); };
  step(0);
  if (result.corpus) parts.push_back({"", &result.corpus->vocabulary});
  Vocabulary sum;
  if (parts.size() > 1) {
    std::vector<Vocabulary> all;
    all.reserve(parts.size());
    for (const NamedCounts& part : parts) all.push_back(*part.counts);
    sum = merge(all, execution);
  }
  const Vocabulary* counted = parts.size() == 1 ? parts.front().counts : &sum;
  if (!result.corpus && options.counts == nullptr && options.sources.empty()) counted = nullptr;
  result.joined = counted != nullptr
                      ? join_counts(grouping, *counted)
                      : join_counts(grouping, Vocabulary::once_each(grouping.words()));
  const CountedGrouping& joined = result.joined;
  if (counted != nullptr && result.sources.empty())
    result.lone_source = lone_balance(grouping, joined);
  step(1);
  result.balance = evaluate_balance(std::span(joined.counts).first(grouping.size()),
                                    grouping.group_of(), grouping.groups(), grouping.per_word());
  if (options.vectors != nullptr) {
    result.mean_intra_distance = mean_intra_distance(*options.vectors, grouping.group_of(),
                                                     grouping.groups(), grouping.per_word());
  }
  step(2);
  if (options.scan)
    result.scan = scan(joined.counts, joined.group_of, grouping.groups(), execution);
  result.report = report_of(grouping, sets.size, result, counted, options.vectors);
  return result;
}

CorpusEvaluation evaluate_corpus(const Grouping& grouping,
                                 const std::vector<std::filesystem::path>& corpora,
                                 const Execution& execution) {
  return evaluate_corpus(grouping, corpora, CorpusOptions(), execution);
}

CorpusEvaluation evaluate_corpus(const Grouping& grouping,
                                 const std::vector<std::filesystem::path>& corpora,
                                 const CorpusOptions& options, const Execution& execution) {
  const TextStream text = open_text(corpora, {}, options, Company::kAlone);
  return evaluate_text(grouping, GroupSets(grouping), text, false, execution).corpus;
}

}  // namespace divgroup
