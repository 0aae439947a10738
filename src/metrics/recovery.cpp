#include "metrics/recovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "divgroup/error.hpp"
#include "metrics/decoder.hpp"
#include "support/options.hpp"
#include "support/thread_team.hpp"
#include "vocabulary/word_index.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kRecoveryBeam = 8;
constexpr std::size_t kLinesInTask = 16;

}  // namespace

Recovery measure_recovery(const Grouping& grouping, const BigramModel& model, TextReader& held_out,
                          const Execution& execution) {
  const WordIndex index(grouping.words());
  const auto unknown = static_cast<std::uint32_t>(grouping.size());
  ThreadTeam team(execution.threads);
  std::vector decoders(team.size(), BeamDecoder(model, kRecoveryBeam));
  std::vector<std::size_t> tokens_of(held_out.sources());
  std::uint64_t known = 0;
  std::atomic<std::uint64_t> errors = 0;

  std::vector<std::uint32_t> words;  // of the chunk, after those of a line that goes on in it
  std::vector<std::size_t> starts;
  const auto decode = [&](std::size_t begin, std::size_t end, unsigned thread) {
    std::uint64_t wrong = 0;
    for (std::size_t at = begin; at < end; ++at) {
      const std::span line(words.data() + starts[at], starts[at + 1] - starts[at]);
      const std::span<const std::uint32_t> found = decoders[thread].recover(line);
      // An unknown word is alone in its set, so it is never wrong.
      for (std::size_t i = 0; i < line.size(); ++i) wrong += found[i] != line[i] ? 1 : 0;
    }
    errors += wrong;
  };
  held_out.read("recovering", execution, [&](const Tokens& tokens, std::size_t source) {
    tokens_of[source] += tokens.size();
    starts = {0};
    tokens.walk(
        [&](std::size_t i) {
          words.push_back(std::min(index.find(grouping.words(), tokens[i]), unknown));
          known += words.back() != unknown ? 1 : 0;
        },
        [&] { starts.push_back(words.size()); });
    team.run_ranges(starts.size() - 1, kLinesInTask, decode);
    words.erase(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(starts.back()));
  });

  for (std::size_t source = 0; source < held_out.sources(); ++source) {
    if (tokens_of[source] > 0) continue;
    throw InputError(fmt::format("{}: it holds no words; {} needs text to recover",
                                 held_out.name(source), option::kHeldOut.name()));
  }
  if (known == 0) {
    throw InputError(fmt::format("no word of {} is in the grouping; tokenise it as the corpus is",
                                 option::kHeldOut.name()));
  }
  return {known, errors};
}

}  // namespace divgroup
