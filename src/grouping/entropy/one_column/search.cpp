#include "grouping/entropy/one_column/search.hpp"

#include <algorithm>
#include <utility>

#include "data/group_sizes.hpp"
#include "data/total_count.hpp"
#include "grouping/entropy/greedy.hpp"
#include "grouping/entropy/measure.hpp"
#include "grouping/entropy/one_column/commit.hpp"
#include "grouping/entropy/one_column/complete.hpp"
#include "grouping/entropy/one_column/rearrange.hpp"
#include "support/sort_by_count.hpp"

namespace divgroup {
namespace {

/// Few searches take more rounds than this, unless the counts are flat and all differ.
constexpr std::size_t kRoundsBeforeRearranging = 16;
constexpr std::size_t kRearrangementsInRound = 32;

class Search {
 public:
  Search(std::span<const std::uint64_t> counts, const EntropyOptions& options, Backend& backend,
         const Tick& tick)
      : options_(options),
        backend_(backend),
        tick_(tick),
        counts_{counts, indices_by_falling_count(counts), total_count(counts)},
        bound_(entropy_bound(counts, counts_.heaviest_first, options.groups, counts_.total)) {}

  EntropyResult run() {
    Assignment best = options_.initial.empty() ? from_greedy_pass() : from(options_.initial);
    deal_unseen_words(counts_, bound_.heavy_words, best);
    const double bits = entropy(best);
    return {std::move(best.group_of), bits, bound_past_rounding(bits, bound_.bits), scans_};
  }

 private:
  [[nodiscard]] double entropy(const Assignment& assignment) const {
    return entropy_of_loads(assignment.loads, counts_.total);
  }

  /// Past a share of 1/e an add loses, and Algorithm 4 takes another path than the greedy pass.
  /// Neither path is always better, so both are tried unless the first is proved optimal.
  Assignment from_greedy_pass() {
    Assignment greedy = greedy_pass(counts_, options_.groups);
    run_rounds(greedy, /*complete=*/true);
    if (std::ranges::max(greedy.loads) <= counts_.total / 3 ||
        bound_.bits - entropy(greedy) <= options_.tolerance)
      return greedy;
    Assignment paper = from(std::vector<std::uint32_t>(counts_.of_word.size(), kNoGroup));
    return entropy(paper) > entropy(greedy) ? paper : greedy;
  }

  /// Algorithm 4 and Algorithm 5 if a word has no group, then moves and exchanges.
  Assignment from(std::span<const std::uint32_t> start) {
    Assignment assignment{{start.begin(), start.end()},
                          loads_of(counts_.of_word, start, options_.groups)};
    const auto is_left_out = [&](std::uint32_t word) {
      return start[word] == kNoGroup && counts_.of_word[word] > 0;
    };
    if (std::ranges::any_of(counts_.heaviest_first, is_left_out)) {
      run_rounds(assignment, /*complete=*/false);
      place_leftover_words(counts_, assignment);
    }
    load_empty_groups(counts_, assignment);
    run_rounds(assignment, /*complete=*/true);
    return assignment;
  }

  /// A round is one scan and its commit. The search ends when no operation gains more than the
  /// tolerance, unless many small gains made the last round worth more than that.
  void run_rounds(Assignment& assignment, bool complete) {
    double bits = entropy(assignment);
    double last_round_gain = 0;
    for (std::size_t round = 1; !complete || bound_.bits - bits > options_.tolerance; ++round) {
      const PartnerTable table(counts_.of_word, counts_.heaviest_first, assignment.group_of,
                               assignment.loads, counts_.total);
      const std::vector<Nomination> nominations =
          backend_.scan(table.scan_input(/*may_remove=*/!complete), tick_);
      ++scans_;
      const double best = std::ranges::max(nominations, {}, &Nomination::gain).gain;
      if (std::max(gain_in_bits(best, counts_.total), last_round_gain) <= options_.tolerance)
        return;
      if (commit(counts_, table, nominations, assignment) == 0) return;
      if (complete && round >= kRoundsBeforeRearranging) rearrange_often(assignment);
      const double before = std::exchange(bits, entropy(assignment));
      last_round_gain = bits - before;
    }
  }

  void rearrange_often(Assignment& assignment) {
    for (std::size_t step = 0; step < kRearrangementsInRound; ++step) {
      tick_(step, kRearrangementsInRound);
      rearrange(counts_, turns_++, assignment);
    }
  }

  const EntropyOptions& options_;
  Backend& backend_;
  const Tick& tick_;
  Counts counts_;
  EntropyBound bound_;
  std::size_t scans_ = 0;
  std::uint64_t turns_ = 0;
};

Operation describe(const PartnerTable& table, std::uint32_t word, bool assigned,
                   const Nomination& nomination, std::uint64_t total) {
  const Partner& partner = table.partners()[nomination.partner];
  Operation operation{.word = word, .group = partner.group};
  operation.gain_bits = gain_in_bits(nomination.gain, total);
  if (partner.count > 0) {
    operation.other_word = table.words_of(nomination.partner).front();
  } else if (!assigned) {
    operation.other_word = table.word_to_remove_outside(partner.group);
  }
  if (operation.other_word == kNoWord) {
    operation.kind = assigned ? OperationKind::kMove : OperationKind::kAdd;
  } else {
    operation.kind = assigned ? OperationKind::kExchange : OperationKind::kSwap;
  }
  return operation;
}

}  // namespace

EntropyResult search_entropy(std::span<const std::uint64_t> counts, const EntropyOptions& options,
                             Backend& backend, const Tick& tick) {
  check_group_count(counts.size(), options.groups);
  check_tolerance(options.tolerance);
  return Search(counts, options, backend, tick).run();
}

ScanResult best_operations(std::span<const std::uint64_t> counts,
                           std::span<const std::uint32_t> group_of, std::size_t groups,
                           Backend& backend, const Tick& tick) {
  const std::uint64_t total = total_count(counts);
  const PartnerTable table(counts, indices_by_falling_count(counts), group_of,
                           loads_of(counts, group_of, groups), total);
  const std::vector<Nomination> nominations = backend.scan(table.scan_input(false), tick);

  const auto best_among = [&](bool assigned) -> std::optional<Operation> {
    Nomination best;
    std::uint32_t best_word = kNoWord;
    for (std::uint32_t word = 0; word < counts.size(); ++word) {
      if ((group_of[word] != kNoGroup) == assigned && nominations[word].gain > best.gain) {
        best = nominations[word];
        best_word = word;
      }
    }
    if (best_word == kNoWord) return std::nullopt;
    return describe(table, best_word, assigned, best, total);
  };
  return {best_among(true), best_among(false)};
}

}  // namespace divgroup
