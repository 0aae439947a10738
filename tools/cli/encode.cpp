#include <fmt/format.h>
#include <unistd.h>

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

  Execution execution = args.execution;
  if (args.output == "-" && isatty(STDOUT_FILENO) != 0) execution.on_progress = {};
  console.erase_bar();
  const EncodeSummary summary =
      encode_corpus(encoder, args.corpora.empty() ? "-" : args.corpora.front(), outputs.result,
                    args.encode, execution);
  outputs.commit();

  console.note("lines", Report::number(summary.lines));
  std::string unknown = Report::share(summary.unknown_tokens, summary.tokens);
  if (summary.unknown_tokens > 0 && args.encode.unknown == UnknownWords::kReserve) {
    unknown += fmt::format(", written as id {}", encoder.grouping().groups());
  }
  console.note("unknown tokens", unknown);
}

}  // namespace divgroup::cli
