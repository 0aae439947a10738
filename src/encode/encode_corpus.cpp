#include "encode/encode_corpus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "divgroup/error.hpp"
#include "divgroup/files.hpp"
#include "encode/line_writer.hpp"
#include "encode/tables.hpp"
#include "encode/toolkit_checks.hpp"
#include "io/corpus/for_each_chunk.hpp"
#include "support/options.hpp"
#include "support/progress.hpp"

namespace divgroup {
namespace {

/// Output waits for a known word this long, so that a refusal of a wrong corpus leaves none.
constexpr std::uint64_t kMostTokensHeld = 1 << 20;

std::size_t files_needed(EncodeFormat format, std::size_t per_word) {
  return format == EncodeFormat::kSockeye ? per_word : 1;
}

}  // namespace

std::vector<std::filesystem::path> encoded_paths(const std::filesystem::path& output,
                                                 EncodeFormat format, std::size_t per_word) {
  if (files_needed(format, per_word) == 1) return {output};
  std::error_code ignored;
  if (output == "-" || std::filesystem::is_other(output, ignored)) {
    throw OptionError(fmt::format(
        "Sockeye needs a file for each of the {} factors; name them with {}", per_word,
        in_terms("a path such as factors.txt", "`-o factors.txt`", "a path such as factors.txt")));
  }
  std::vector paths(per_word, output);
  for (std::size_t at = 0; at < per_word; ++at) {
    paths[at].replace_filename(
        fmt::format("{}.{}{}", output.stem().string(), at + 1, output.extension().string()));
  }
  return paths;
}

EncodeSummary encode_corpus(const Encoder& encoder, const std::filesystem::path& corpus,
                            OutputFile& file, const EncodeOptions& options,
                            const Execution& execution) {
  return encode_corpus(encoder, corpus, std::array{&file}, options, execution);
}

// Threads look up chunks at the same time, and take turns to write them.
EncodeSummary encode_corpus(const Encoder& encoder, const std::filesystem::path& corpus,
                            std::span<OutputFile* const> files, const EncodeOptions& options,
                            const Execution& execution) {
  const Encoder::Tables& tables = encoder.tables();
  const std::size_t per_word = tables.grouping.per_word();
  if (const std::size_t needed = files_needed(options.format, per_word); files.size() != needed) {
    throw OptionError(fmt::format("the format needs {} files, not {}; use commands::encode()",
                                  needed, files.size()));
  }
  LineWriter writer(options.format, options.prefix, per_word);
  for (const OutputFile* file : files) {
    check_output_name(file->path(), Content::kCorpus);
    file->check_spares(corpus);
  }
  CorpusReader reader({corpus}, options.corpus);
  ThreadTeam team(execution.threads);
  std::vector<ChunkGroups> groups_of_thread(team.size());
  std::vector<std::optional<StraySpace>> stray_of_thread(team.size());
  EncodeSummary summary;
  std::uint64_t blank_lines = 0;

  const auto at_line = [&](std::uint64_t lines_before, std::string_view text) {
    return fmt::format("{}, {} {}: {}", input_name(corpus),
                       options.corpus.field.empty() ? "line" : "record", lines_before + 1, text);
  };
  const auto looks_wrong = [&] {
    return options.unknown == UnknownWords::kAuto && summary.tokens > 0 &&
           summary.unknown_tokens == summary.tokens;
  };
  const auto look_up = [&](const Tokens& tokens, unsigned thread) {
    groups_of_thread[thread].look_up(tokens, tables);
    stray_of_thread[thread] = find_stray_space(tokens.text(), options.format);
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
    if (const std::optional<StraySpace>& stray = stray_of_thread[thread]) {
      const std::string_view before = tokens.text().substr(0, stray->offset);
      throw InputError(at_line(summary.lines + std::ranges::count(before, '\n'), stray->refusal));
    }
    const ChunkGroups& groups = groups_of_thread[thread];
    tokens.walk(
        [&](std::size_t i) {
          const std::span<const std::uint32_t> ids = groups[i];
          writer.add(tokens[i], ids.front() != kNoGroup ? ids : unknown_ids(tokens[i]));
        },
        [&] {
          blank_lines += writer.line_has_words() ? 0 : 1;
          writer.end_line();
          ++summary.lines;
        });
    summary.tokens += tokens.size();
    if (!looks_wrong() || summary.tokens > kMostTokensHeld) writer.flush(files);
  };
  for_each_chunk(reader, team, execution, "encoding", look_up, write);
  if (looks_wrong()) {
    throw InputError(fmt::format(
        "{}: none of its {} tokens is in the grouping; tokenise it as the grouping's corpus was, "
        "or give {} to write only the unknown id",
        input_name(corpus), summary.tokens, option::kUnknown.choosing("UnknownWords", "reserve")));
  }
  if (options.format == EncodeFormat::kOpenNmt && blank_lines > 0) {
    note(execution, "blank lines",
         fmt::format("{}; {}", blank_lines,
                     blank_line_note(options.prefix, tables.grouping.groups(), per_word)));
  }
  return summary;
}

}  // namespace divgroup
