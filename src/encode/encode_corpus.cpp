#include <fmt/format.h>

#include "corpus/for_each_chunk.hpp"
#include "divgroup/error.hpp"
#include "encode/line_writer.hpp"
#include "encode/tables.hpp"

namespace divgroup {

// Threads look up chunks at the same time, and take turns to write them.
EncodeSummary encode_corpus(const Encoder& encoder, const std::filesystem::path& corpus,
                            OutputFile& file, const EncodeOptions& options,
                            const Execution& execution) {
  const Encoder::Tables& tables = encoder.tables();
  LineWriter writer(options.format, options.prefix);
  CorpusReader reader({corpus});
  ThreadTeam team(execution.threads);
  std::vector<ChunkGroups> groups_of_thread(team.size());
  EncodeSummary summary;

  const auto look_up = [&](const Tokens& tokens, unsigned thread) {
    groups_of_thread[thread].look_up(tokens, tables);
  };
  const auto unknown_id = [&](std::string_view word) {
    ++summary.unknown_tokens;
    try {
      return tables.unknown_id(word, options.unknown);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}, line {}: {}",
                                   corpus == "-" ? "standard input" : corpus.string(),
                                   summary.lines + 1, error.what()));
    }
  };
  const auto write = [&](const Tokens& tokens, unsigned thread) {
    const ChunkGroups& groups = groups_of_thread[thread];
    tokens.walk(
        [&](std::size_t i) {
          writer.add(tokens[i], groups[i] != kNoGroup ? groups[i] : unknown_id(tokens[i]));
        },
        [&] {
          writer.end_line();
          ++summary.lines;
        });
    summary.tokens += tokens.size();
    writer.flush(file);
  };
  for_each_chunk(reader, team, execution, "encoding", look_up, write);
  return summary;
}

}  // namespace divgroup
