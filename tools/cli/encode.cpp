#include <fmt/format.h>
#include <unistd.h>

#include <deque>

#include "commands.hpp"
#include "output.hpp"

namespace divgroup::cli {

void run_encode(const Arguments& args, Console& console) {
  if (!args.report.empty() && args.encode.format != EncodeFormat::kMarian) {
    throw OptionError("--marian-vocab goes with --format marian");
  }
  Outputs outputs(args);
  const Encoder encoder(read_grouping(args.grouping, args.grouping_options, args.execution));
  if (outputs.report) {
    write_marian_vocabulary(encoder.grouping(), args.encode.prefix, *outputs.report,
                            args.execution);
  }

  const std::vector<std::filesystem::path> paths =
      encoded_paths(args.output, args.encode.format, encoder.grouping().per_word());
  std::deque<OutputFile> factors;
  std::vector<OutputFile*> files;
  for (const std::filesystem::path& path : paths) {
    files.push_back(paths.size() == 1 ? &outputs.result : &factors.emplace_back(path));
    files.back()->check_spares(args.grouping);
  }

  EncodeOptions options = args.encode;
  options.corpus = args.corpus_options;
  Execution execution = args.execution;
  if (args.output == "-" && isatty(STDOUT_FILENO) != 0) execution.on_progress = {};
  console.erase_bar();
  const EncodeSummary summary = encode_corpus(
      encoder, args.corpora.empty() ? "-" : args.corpora.front(), files, options, execution);
  if (factors.empty()) outputs.commit();
  for (OutputFile& factor : factors) factor.commit();

  for (const OutputFile& factor : factors) console.note("factor file", factor.path().string());
  console.note("lines", Report::number(summary.lines));
  std::string unknown = Report::share(summary.unknown_tokens, summary.tokens);
  if (summary.unknown_tokens > 0 && options.unknown != UnknownWords::kHash) {
    unknown += fmt::format(", written as id {}", encoder.grouping().groups());
  }
  console.note("unknown tokens", unknown);
}

}  // namespace divgroup::cli
