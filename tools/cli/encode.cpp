#include <fmt/format.h>
#include <unistd.h>

#include "commands.hpp"
#include "output.hpp"

namespace divgroup::cli {

void run_encode(const Arguments& args, Console& console) {
  if (!args.report.empty() && args.encode.format != EncodeFormat::kMarian) {
    throw UsageError("--marian-vocab goes with --format marian");
  }
  Output output(args.output);
  std::optional<Output> vocabulary = optional_output(args.report);
  const Encoder encoder(read_grouping(args.grouping, args.grouping_options, args.execution));
  if (vocabulary)
    write_marian_vocabulary(encoder.grouping(), args.encode.prefix, *vocabulary, args.execution);

  Execution execution = args.execution;
  if (args.output == "-" && isatty(STDOUT_FILENO) != 0) execution.on_progress = {};
  console.erase_bar();
  const EncodeSummary summary = encode_corpus(
      encoder, args.corpora.empty() ? "-" : args.corpora.front(), output, args.encode, execution);
  output.commit();
  if (vocabulary) vocabulary->commit();

  console.note("lines", with_commas(summary.lines));
  std::string unknown = with_share(summary.unknown_tokens, summary.tokens);
  if (summary.unknown_tokens > 0 && args.encode.unknown == UnknownWords::kReserve) {
    unknown += fmt::format(", written as id {}", encoder.grouping().groups());
  }
  console.note("unknown tokens", unknown);
}

}  // namespace divgroup::cli
