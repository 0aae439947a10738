#include "grouping/entropy/many_columns/trades.hpp"

#include "grouping/entropy/many_columns/runs.hpp"

namespace divgroup {
namespace {

/// An exchange is tried with so many of the next lighter members of so many of the cheapest groups.
constexpr std::size_t kPartnerGroups = 2;
constexpr std::size_t kPartnersInGroup = 4;

/// Words go by their ranks here.
class Trader {
 public:
  Trader(const CountTable& table, std::span<const std::uint32_t> word_of, double least_gain,
         ColumnLoads& loads, Placement& placement, Chooser& chooser)
      : table_(table),
        word_of_(word_of),
        least_gain_(least_gain),
        loads_(loads),
        placement_(placement),
        chooser_(chooser),
        members_(loads.groups()) {
    for (std::uint32_t rank = 0; rank < word_of.size(); ++rank) {
      for (const std::uint32_t group : placement.groups_of(word_of[rank]))
        members_[group].push_back(rank);
    }
  }

  [[nodiscard]] CountRow row_of(std::uint32_t rank) const { return table_.row(word_of_[rank]); }

  /// Makes the word's move out of its dearest group, or else its best exchange, if one gains.
  bool improve(std::uint32_t rank) {
    const CountRow row = row_of(rank);
    const std::span<const std::uint32_t> own = placement_.groups_of(word_of_[rank]);
    Offer dearest = {loads_.cost_of_member(row, own.front()), own.front()};
    for (const std::uint32_t group : own.subspan(1)) {
      const double cost = loads_.cost_of_member(row, group);
      if (cost > dearest.cost) dearest = {cost, group};
    }
    groups_.clear();
    chooser_.cheapest(own, std::min(kPartnerGroups, loads_.groups() - own.size()), groups_);
    offers_.clear();
    for (const std::uint32_t group : groups_)
      offers_.push_back({loads_.cost_to_add(row, group), group});
    std::ranges::stable_sort(offers_, {}, &Offer::cost);
    // A gain within rounding might be undone by the next operation, without end.
    const double least_gain = least_gain_ + 4 * cost_error(row, loads_.view());
    if (dearest.cost - offers_.front().cost > least_gain) {
      move(rank, dearest.group, offers_.front().group);
      return true;
    }
    return exchange(rank, dearest.group, least_gain);
  }

 private:
  bool exchange(std::uint32_t rank, std::uint32_t from, double least_gain) {
    Offer best = {0, kNoGroup};
    std::uint32_t best_partner = 0;
    for (const Offer& offer : offers_) {
      const std::vector<std::uint32_t>& members = members_[offer.group];
      const std::span lighter(std::ranges::upper_bound(members, rank), members.end());
      for (const std::uint32_t partner :
           lighter.first(std::min(lighter.size(), kPartnersInGroup))) {
        if (placement_.has(word_of_[partner], from)) continue;
        const double cost =
            loads_.cost_to_exchange(row_of(rank), from, row_of(partner), offer.group) + least_gain +
            4 * cost_error(row_of(partner), loads_.view());
        if (cost >= best.cost) continue;
        best = {cost, offer.group};
        best_partner = partner;
      }
    }
    if (best.group == kNoGroup) return false;
    move(rank, from, best.group);
    move(best_partner, best.group, from);
    return true;
  }

  void move(std::uint32_t rank, std::uint32_t from, std::uint32_t to) {
    const CountRow row = row_of(rank);
    placement_.move(word_of_[rank], from, to);
    loads_.remove(row, from);
    loads_.add(row, to);
    chooser_.changed(row, {&from, 1}, /*removed=*/true);
    chooser_.changed(row, {&to, 1}, /*removed=*/false);
    members_[from].erase(std::ranges::lower_bound(members_[from], rank));
    members_[to].insert(std::ranges::lower_bound(members_[to], rank), rank);
  }

  const CountTable& table_;
  std::span<const std::uint32_t> word_of_;
  double least_gain_;
  ColumnLoads& loads_;
  Placement& placement_;
  Chooser& chooser_;
  std::vector<std::vector<std::uint32_t>> members_;  // by rising rank
  std::vector<std::uint32_t> groups_;
  std::vector<Offer> offers_;
};

}  // namespace

std::size_t trade(const CountTable& table, std::span<const std::uint32_t> heaviest_first,
                  const TradeRules& rules, ColumnLoads& loads, Placement& placement,
                  const ChooserMaker& make_chooser, const Tick& tick) {
  if (rules.most_visits == 0 || placement.per_word() == loads.groups()) return 0;
  // No more words than there are groups can be alone. Those after the visited ones are partners.
  const std::span<const std::uint32_t> word_of =
      heaviest_first.first(std::min(heaviest_first.size(), loads.groups() + 2 * rules.round_words));
  const std::unique_ptr<Chooser> chooser = make_chooser(loads);
  Trader trader(table, word_of, rules.least_gain, loads, placement, *chooser);
  const auto is_shared = [&](std::uint32_t group) { return placement.sizes()[group] > 1; };
  std::size_t rounds = 0;
  std::vector<std::uint32_t> ranks;
  for (std::size_t visits = 0, changes = 1; visits < rules.most_visits && changes > 0; ++rounds) {
    ranks.clear();
    for (std::uint32_t rank = 0; rank < word_of.size() && ranks.size() < rules.round_words;
         ++rank) {
      if (std::ranges::any_of(placement.groups_of(word_of[rank]), is_shared)) ranks.push_back(rank);
    }
    visits += ranks.size();
    changes = 0;
    visit_runs(
        ranks, [&](std::uint32_t rank) { return trader.row_of(rank); },
        kPartnerGroups + placement.per_word(), *chooser, tick,
        [&](CountRow, std::span<const std::uint32_t> run) {
          for (const std::uint32_t rank : run) changes += trader.improve(rank) ? 1 : 0;
        });
  }
  return rounds;
}

}  // namespace divgroup
