#include "grouping/entropy/greedy.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "support/sort_by_count.hpp"

namespace divgroup {
namespace {

/// Load above, group below, so that one comparison applies the tie rule.
using Key = __uint128_t;
constexpr Key kNoKey = ~Key{0};

/// A stretch of the log of groups, in rising order of key, with the key of its first.
struct Run {
  Key key = 0;
  std::size_t begin = 0;
  std::size_t end = 0;

  friend bool operator>(const Run& a, const Run& b) { return a.key > b.key; }
};

}  // namespace

Assignment greedy_pass(const Counts& counts, std::size_t groups) {
  return greedy_pass(counts, std::vector<std::uint64_t>(groups));
}

// A heap of groups would cost log C for each word. But groups are taken in rising order, so those
// that receive words of one count come out in rising order again. Each such run is a queue, and the
// heap holds only the runs, of which few are live at a time.
Assignment greedy_pass(const Counts& counts, std::vector<std::uint64_t> start) {
  const std::size_t groups = start.size();
  const std::span<const std::uint32_t> words = counts.heaviest_first;
  Assignment assignment{std::vector<std::uint32_t>(words.size(), kNoGroup), std::move(start)};
  std::vector<std::uint64_t>& loads = assignment.loads;

  // The groups as they start, then the group of each word in turn.
  std::vector<std::uint32_t> log = indices_by_rising_count(loads);
  log.resize(groups + words.size());
  const auto key_at = [&](std::size_t at) { return Key{loads[log[at]]} << 64 | log[at]; };

  std::priority_queue<Run, std::vector<Run>, std::greater<>> waiting;
  const auto shelve = [&](std::size_t begin, std::size_t end) {
    if (begin < end) waiting.push({key_at(begin), begin, end});
  };
  shelve(0, groups);

  for (std::size_t next = 0; next < words.size() && counts.of_word[words[next]] > 0;) {
    const std::uint64_t count = counts.of_word[words[next]];
    const auto same_count = [&](std::uint32_t word) { return counts.of_word[word] == count; };
    const auto last = static_cast<std::size_t>(
        std::ranges::partition_point(words.subspan(next), same_count) - words.begin());

    std::size_t growing = groups + next;  // the front of the run that these words make
    const auto give = [&](std::uint32_t group) {
      loads[group] += count;
      assignment.group_of[words[next]] = group;
      log[groups + next++] = group;
    };
    const auto growing_key = [&] { return growing < groups + next ? key_at(growing) : kNoKey; };
    const auto waiting_key = [&] { return waiting.empty() ? kNoKey : waiting.top().key; };
    while (next < last) {
      const Key lightest_waiting = waiting_key();
      while (next < last && growing_key() < lightest_waiting) give(log[growing++]);
      if (next == last) break;
      Run run = waiting.top();
      waiting.pop();
      const Key rival = waiting_key();
      while (next < last && run.begin < run.end && key_at(run.begin) < rival) {
        give(log[key_at(run.begin) < growing_key() ? run.begin++ : growing++]);
      }
      shelve(run.begin, run.end);
    }
    shelve(growing, groups + next);
  }
  return assignment;
}

}  // namespace divgroup
