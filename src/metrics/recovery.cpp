#include "metrics/recovery.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/word_index.hpp"
#include "divgroup/error.hpp"
#include "metrics/decoder.hpp"
#include "support/options.hpp"
#include "support/thread_team.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kRecoveryBeam = 8;
constexpr std::size_t kLinesInTask = 16;

/// Counts the words that come back wrong. An unknown word is alone in its set, so it never does.
class ErrorCounter {
 public:
  explicit ErrorCounter(const BigramModel& model) : decoder_(model, kRecoveryBeam) {}

  /// Takes the next part of a line.
  void add(std::span<const std::uint32_t> part, bool ends) {
    unsettled_.insert(unsettled_.end(), part.begin(), part.end());
    const std::span<const std::uint32_t> found = decoder_.recover(part, ends);
    for (std::size_t i = 0; i < found.size(); ++i) errors_ += found[i] != unsettled_[i] ? 1 : 0;
    unsettled_.erase(unsettled_.begin(), unsettled_.begin() + std::ssize(found));
  }

  [[nodiscard]] std::uint64_t errors() const { return errors_; }

 private:
  BeamDecoder decoder_;
  std::vector<std::uint32_t> unsettled_;
  std::uint64_t errors_ = 0;
};

}  // namespace

Recovery measure_recovery(const Grouping& grouping, const BigramModel& model,
                          const TextStream& held_out, const Execution& execution) {
  const WordIndex index(grouping.words());
  const auto unknown = static_cast<std::uint32_t>(grouping.size());
  ThreadTeam team(execution.threads);
  std::vector of_thread(team.size(), ErrorCounter(model));
  ErrorCounter across_chunks(model);
  std::vector<std::size_t> tokens_of(held_out.names.size());
  std::uint64_t known = 0;

  std::vector<std::uint32_t> words;
  std::vector<std::size_t> ends;
  const auto decode = [&](std::size_t begin, std::size_t end, unsigned thread) {
    for (std::size_t at = begin; at < end; ++at) {
      of_thread[thread].add(std::span(words).first(ends[at + 1]).subspan(ends[at]), true);
    }
  };
  held_out.read("recovering", execution, [&](const Tokens& tokens, std::size_t source) {
    tokens_of[source] += tokens.size();
    words.clear();
    ends.clear();
    tokens.walk(
        [&](std::size_t i) {
          words.push_back(std::min(index.find(grouping.words(), tokens[i]), unknown));
          known += words.back() != unknown ? 1 : 0;
        },
        [&] { ends.push_back(words.size()); });
    if (!ends.empty()) {
      across_chunks.add(std::span(words).first(ends.front()), true);
      team.run_ranges(ends.size() - 1, kLinesInTask, decode);
    }
    across_chunks.add(std::span(words).subspan(ends.empty() ? 0 : ends.back()), false);
  });

  for (std::size_t source = 0; source < held_out.names.size(); ++source) {
    if (tokens_of[source] > 0) continue;
    throw InputError(fmt::format("{}: it holds no words; {} needs text to recover",
                                 held_out.names[source], option::kHeldOut.name()));
  }
  if (known == 0) {
    throw InputError(fmt::format("no word of {} is in the grouping; tokenise it as the corpus is",
                                 option::kHeldOut.name()));
  }
  std::uint64_t errors = across_chunks.errors();
  for (const ErrorCounter& counter : of_thread) errors += counter.errors();
  return {known, errors};
}

}  // namespace divgroup
