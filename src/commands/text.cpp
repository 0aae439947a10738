#include <fmt/format.h>

#include <deque>

#include "commands/inputs.hpp"
#include "encode/encode_corpus.hpp"
#include "io/corpus/open_text.hpp"
#include "support/progress.hpp"

// The commands that stream through text.
namespace divgroup::commands {
namespace {

template <class Counter>
Vocabulary count_lines(const Inputs& inputs, const Execution& execution) {
  const LineSource source = corpus_lines(inputs.loaded.lines, inputs.corpus_options);
  Counter counter;
  std::string piece;
  for (std::uint64_t done = 0; source(piece); done += piece.size()) {
    report_progress(execution, "counting", done, 0);
    counter.add(piece);
  }
  return counter.vocabulary(execution);
}

Vocabulary count_text(const Inputs& inputs, bool neighbours, const Execution& execution) {
  if (inputs.loaded.lines) {
    return neighbours ? count_lines<NeighbourCounter>(inputs, execution)
                      : count_lines<WordCounter>(inputs, execution);
  }
  return neighbours ? count_neighbours(inputs.corpora, inputs.corpus_options, execution)
                    : count_words(inputs.corpora, inputs.corpus_options, execution);
}

}  // namespace

Counted count(const Inputs& inputs, bool neighbours, const Execution& execution) {
  Vocabulary all = count_text(inputs, neighbours, execution);
  const std::size_t words = all.size();
  const std::uint64_t tokens = all.total();
  Counted counted = {prune(std::move(all), inputs.prune), words == 0, {}};
  const Vocabulary& kept = counted.vocabulary;
  const bool pruned = kept.size() < words;
  counted.report.lines = {
      {"words", pruned ? Report::share(kept.size(), words) : Report::number(words)},
      {"tokens", pruned ? Report::share(kept.total(), tokens) : Report::number(tokens)}};
  return counted;
}

Report encode(const Inputs& inputs, EncodeOptions options, const std::filesystem::path& output,
              const std::filesystem::path& marian_vocabulary, const Execution& execution) {
  if (!marian_vocabulary.empty() && options.format != EncodeFormat::kMarian) {
    throw OptionError("--marian-vocab goes with --format marian");
  }
  if (inputs.corpora.size() > 1) throw OptionError("encode takes one corpus");
  check_output_name(output, Content::kCorpus);
  const std::filesystem::path corpus = inputs.corpora.empty() ? "-" : inputs.corpora.front();
  const Encoder encoder =
      inputs.loaded.encoder != nullptr ? *inputs.loaded.encoder
      : inputs.loaded.grouping != nullptr
          ? Encoder(*inputs.loaded.grouping)
          : Encoder(read_grouping(inputs.grouping, inputs.grouping_options, execution));

  Report report;
  std::deque<OutputFile> opened;
  std::vector<OutputFile*> files;
  const std::vector paths = encoded_paths(output, options.format, encoder.grouping().per_word());
  for (const std::filesystem::path& path : paths) {
    files.push_back(&opened.emplace_back(path, execution));
    if (paths.size() > 1) report.lines.push_back({"factor file", path.string()});
  }
  if (!marian_vocabulary.empty()) opened.emplace_back(marian_vocabulary, execution);
  for (const OutputFile& file : opened) {
    file.check_spares(inputs.grouping);
    file.check_spares(corpus);
  }
  if (!marian_vocabulary.empty()) {
    opened.back().check_spares(opened.front());
    write_marian_vocabulary(encoder.grouping(), options.prefix, opened.back(), execution);
  }
  options.corpus = inputs.corpus_options;
  const EncodeSummary summary = encode_corpus(encoder, corpus, files, options, execution);
  for (OutputFile& file : opened) file.commit();

  report.lines.push_back({"lines", Report::number(summary.lines)});
  report.lines.push_back({"unknown tokens", Report::share(summary.unknown_tokens, summary.tokens)});
  if (summary.unknown_tokens > 0 && options.unknown != UnknownWords::kHash) {
    report.lines.back().text += fmt::format(", written as id {}", encoder.grouping().groups());
  }
  return report;
}

Report select(const Inputs& inputs, const std::filesystem::path& candidates, OutputFile& file,
              const SelectOptions& options, const Execution& execution) {
  check_select_options(options);
  InputVectors vectors(inputs, execution);
  if (vectors.words != nullptr) note_repeated_words(*vectors.words, *vectors.words, execution);
  if (inputs.loaded.vectors != nullptr) {  // a selector holds its own
    vectors.own = {vectors.words != nullptr ? *vectors.words : WordList(), *vectors.rows};
  }
  const SelectSummary summary =
      select_lines(Selector(std::move(vectors.own)), candidates, file, options, execution);

  std::vector<Report::Line> lines = {{"lines", Report::number(summary.lines)}};
  if (summary.short_lines > 0) {
    lines.push_back({"with fewer than k", Report::share(summary.short_lines, summary.lines)});
  }
  if (vectors.rows != nullptr) {
    lines.push_back({"without vectors", Report::number(summary.tokens_without_vectors) +
                                            " words, each counted once a line"});
  }
  if (const std::optional<double> least = summary.smallest_eigenvalue) {
    lines.push_back({"least eigenvalue", fmt::format("{:.6g}, before repair", *least)});
  }
  if (summary.unconverged_lines > 0) {
    lines.push_back({"ADMM at its limit", Report::share(summary.unconverged_lines, summary.lines)});
  }
  return {{}, std::move(lines)};
}

}  // namespace divgroup::commands
