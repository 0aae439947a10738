#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "divgroup/error.hpp"
#include "divgroup/files.hpp"
#include "encode/line_writer.hpp"
#include "encode/tables.hpp"
#include "encode/toolkit_checks.hpp"
#include "io/corpus/for_each_chunk.hpp"
#include "support/progress.hpp"

namespace divgroup {

// Threads look up chunks at the same time, and take turns to write them.
EncodeSummary encode_corpus(const Encoder& encoder, const std::filesystem::path& corpus,
                            OutputFile& file, const EncodeOptions& options,
                            const Execution& execution) {
  check_output_name(file.path(), Content::kCorpus);
  const Encoder::Tables& tables = encoder.tables();
  const std::size_t per_word = tables.grouping.per_word();
  LineWriter writer(options.format, options.prefix, per_word);
  file.check_spares(corpus);
  CorpusReader reader({corpus});
  ThreadTeam team(execution.threads);
  std::vector<ChunkGroups> groups_of_thread(team.size());
  std::vector<std::optional<std::size_t>> spaced_token_of_thread(team.size());
  EncodeSummary summary;
  std::vector<std::string> warnings;  // for the calling thread to pass on
  std::atomic<bool> seeks_spaces = is_split_by_python(options.format);
  bool seeks_blank_line = options.format == EncodeFormat::kOpenNmt;

  const auto at_line = [&](std::uint64_t lines_before, std::string_view text) {
    return fmt::format("{}, line {}: {}", input_name(corpus), lines_before + 1, text);
  };
  const auto look_up = [&](const Tokens& tokens, unsigned thread) {
    groups_of_thread[thread].look_up(tokens, tables);
    if (seeks_spaces) spaced_token_of_thread[thread] = find_unicode_space(tokens);
  };
  std::vector<std::uint32_t> stand_ins(per_word);
  const auto unknown_ids = [&](std::string_view word) -> std::span<const std::uint32_t> {
    ++summary.unknown_tokens;
    try {
      tables.unknown_ids(word, options.unknown, stand_ins);
      return stand_ins;
    } catch (const InputError& error) {
      throw InputError(at_line(summary.lines, error.draft()));
    }
  };
  const auto write = [&](const Tokens& tokens, unsigned thread) {
    if (const auto spaced = spaced_token_of_thread[thread];
        spaced && seeks_spaces.exchange(false)) {
      const std::string_view word = tokens[*spaced];
      const std::string_view before = tokens.text().substr(0, word.data() - tokens.text().data());
      warnings.push_back(at_line(summary.lines + std::ranges::count(before, '\n'),
                                 unicode_space_warning(word, options.format)));
    }
    const ChunkGroups& groups = groups_of_thread[thread];
    tokens.walk(
        [&](std::size_t i) {
          const std::span<const std::uint32_t> ids = groups[i];
          writer.add(tokens[i], ids.front() != kNoGroup ? ids : unknown_ids(tokens[i]));
        },
        [&] {
          if (seeks_blank_line && !writer.line_has_words()) {
            warnings.push_back(
                at_line(summary.lines,
                        blank_line_warning(options.prefix, tables.grouping.groups(), per_word)));
            seeks_blank_line = false;
          }
          writer.end_line();
          ++summary.lines;
        });
    summary.tokens += tokens.size();
    writer.flush(file);
  };
  for_each_chunk(reader, team, execution, "encoding", look_up, write);
  for (const std::string& warning : warnings) warn(execution, warning);
  return summary;
}

}  // namespace divgroup
