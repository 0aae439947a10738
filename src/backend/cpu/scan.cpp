#include "backend/cpu/scan.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <numbers>
#include <optional>
#include <unordered_map>
#include <utility>

namespace divgroup::cpu {
namespace {

constexpr std::size_t kPartnersPerTask = 2048;

bool alike(const Partner& a, const Partner& b) { return a.count == b.count && a.rest == b.rest; }

void keep_better(Nomination& best, const Nomination& candidate) {
  if (better(candidate, best)) best = candidate;
}

/// Finds an assigned word's best move or exchange.
///
/// A partner loses to any other with a lower count and a lower rest, so only the staircase of
/// partners that nothing undercuts matters. A tree over it bounds each stretch by its corner.
class Trades {
 public:
  explicit Trades(const ScanInput& input) : partners_(input.partners) {
    const std::uint64_t slack = rounding_slack(input.rules.total);
    std::uint64_t lowest_rest = input.rules.total;
    for (std::uint32_t index = 0; index < partners_.size(); ++index) {
      const Partner& partner = partners_[index];
      if (partner.rest > lowest_rest + slack) continue;
      if (index > 0 && alike(partner, partners_[index - 1])) continue;
      lowest_rest = std::min(lowest_rest, partner.rest);
      staircase_.push_back(index);
    }
    leaves_ = std::bit_ceil(staircase_.size());
    corners_.resize(2 * leaves_);
    for (std::size_t step = 0; step < staircase_.size(); ++step) {
      const Partner& partner = partners_[staircase_[step]];
      corners_[leaves_ + step] = {partner.count, partner.rest};
    }
    for (std::size_t node = leaves_ - 1; node > 0; --node) {
      const Corner left = corners_[2 * node];
      corners_[node] = {left.count, std::min(left.rest, corners_[2 * node + 1].rest)};
    }
  }

  void improve(const Partner& word, Nomination& best) const {
    descend(word, 1, bound(word, 1), best);
  }

 private:
  struct Corner {
    std::uint64_t count = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t rest = std::numeric_limits<std::uint64_t>::max();
  };

  [[nodiscard]] double bound(const Partner& word, std::size_t node) const {
    return trade_gain(word.count, word.rest, corners_[node].count, corners_[node].rest);
  }

  void descend(const Partner& word, std::size_t node, double most, Nomination& best) const {
    if (most * (1 + 0x1p-44) <= best.gain) return;
    if (node >= leaves_) return keep_better(best, {most, staircase_[node - leaves_]});
    std::pair first(bound(word, 2 * node), 2 * node);
    std::pair second(bound(word, 2 * node + 1), 2 * node + 1);
    if (second.first > first.first) std::swap(first, second);
    descend(word, first.second, first.first, best);
    descend(word, second.second, second.first, best);
  }

  std::span<const Partner> partners_;
  std::vector<std::uint32_t> staircase_;
  std::size_t leaves_ = 0;
  std::vector<Corner> corners_;
};

/// Finds an unassigned word's best add or swap.
///
/// Call a word or a group heavy if it has over 1/8 of the tokens; there are at most seven of each.
/// A light word leaves a light group well under 1/e, where more load always gains and gains most in
/// the lightest group. In a heavy group the best swap is the one that lands nearest to 1/e.
class Placements {
 public:
  explicit Placements(const ScanInput& input) : input_(input), heavy_(input.rules.total / 8) {
    const std::uint64_t slack = rounding_slack(input.rules.total);
    const std::uint64_t lightest = input.partners.front().rest;
    for (std::uint32_t index = 0; index < input.partners.size(); ++index) {
      const Partner& partner = input.partners[index];
      const std::uint64_t load = partner.count + partner.rest;
      if (load > heavy_) {
        (partner.count == 0 ? always_tried_ : heavy_groups_[partner.group]).push_back(index);
      } else if (partner.count <= slack && load <= lightest + slack &&
                 (index == 0 || !alike(partner, input.partners[index - 1]))) {
        always_tried_.push_back(index);
      }
    }
  }

  Nomination best_for(std::uint64_t count) {
    const auto [found, is_new] = known_.try_emplace(count);
    Nomination& best = found->second;
    if (!is_new) return best;
    if (count > heavy_) {
      for (std::uint32_t index = 0; index < input_.partners.size(); ++index) {
        keep_better(best, place(count, index));
      }
      return best;
    }
    for (const std::uint32_t index : always_tried_) keep_better(best, place(count, index));
    for (const auto& [group, members] : heavy_groups_) {
      const double peak = static_cast<double>(input_.rules.total) / std::numbers::e;
      const auto middle = std::ranges::partition_point(members, [&](std::uint32_t index) {
        return static_cast<double>(input_.partners[index].rest + count) > peak;
      });
      walk_downhill(count, middle, members.end(), best);
      walk_downhill(count, std::make_reverse_iterator(middle), members.rend(), best);
    }
    return best;
  }

 private:
  [[nodiscard]] Nomination place(std::uint64_t count, std::uint32_t index) const {
    return {place_gain(count, input_.partners[index], input_.rules), index};
  }

  /// The true gain falls from `next` on. Stops where rounding could no longer hide a winner.
  template <class Iterator>
  void walk_downhill(std::uint64_t count, Iterator next, const Iterator& end,
                     Nomination& best) const {
    const double rounding = 0x1p-43 * static_cast<double>(input_.rules.total);
    for (; next != end; ++next) {
      const Nomination candidate = place(count, *next);
      if (candidate.gain + rounding < best.gain) return;
      keep_better(best, candidate);
    }
  }

  const ScanInput& input_;
  std::uint64_t heavy_;
  std::vector<std::uint32_t> always_tried_;
  std::map<std::uint32_t, std::vector<std::uint32_t>> heavy_groups_;  // members, by rising count
  std::unordered_map<std::uint64_t, Nomination> known_;               // by count
};

/// What the words of each partner nominate.
std::vector<Nomination> scan_partners(const ScanInput& input, ThreadTeam& team, const Tick& tick) {
  const Trades trades(input);
  const std::span<const Partner> partners = input.partners;
  std::vector<Nomination> best(partners.size());
  team.run_ranges(partners.size(), kPartnersPerTask, [&](auto begin, auto end, unsigned thread) {
    if (thread == 0) tick(begin, partners.size());
    for (std::size_t index = begin; index < end; ++index) {
      const Partner& word = partners[index];
      if (word.count == 0) continue;
      if (index > begin && alike(word, partners[index - 1])) {
        best[index] = best[index - 1];
        continue;
      }
      if (input.rules.may_remove && word.count + word.rest > input.rules.total / 4) {
        keep_better(best[index], {remove_gain(word.count, word.rest, input.rules.total), kNone});
      }
      trades.improve(word, best[index]);
    }
  });
  return best;
}

}  // namespace

std::vector<Nomination> scan(const ScanInput& input, ThreadTeam& team, const Tick& tick) {
  tick(0, input.partners.size());
  const std::vector<Nomination> of_partner = scan_partners(input, team, tick);
  std::optional<Placements> placements;
  std::vector<Nomination> nominations(input.counts.size());
  for (std::size_t word = 0; word < nominations.size(); ++word) {
    if (input.partner_of[word] != kNone) {
      nominations[word] = of_partner[input.partner_of[word]];
    } else if (input.counts[word] > 0) {
      if (!placements) placements.emplace(input);
      nominations[word] = placements->best_for(input.counts[word]);
    }
  }
  return nominations;
}

}  // namespace divgroup::cpu
