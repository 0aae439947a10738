#include "grouping/entropy/one_column/partners.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "divgroup/grouping.hpp"
#include "support/sort_by_count.hpp"

namespace divgroup {

PartnerTable::PartnerTable(std::span<const std::uint64_t> counts,
                           std::span<const std::uint32_t> heaviest_first,
                           std::span<const std::uint32_t> group_of,
                           std::span<const std::uint64_t> loads, std::uint64_t total)
    : counts_(counts), partner_of_(counts.size(), kNone) {
  rules_.total = total;
  const std::vector<std::uint32_t> lightest_first = indices_by_rising_count(loads);
  std::vector<std::uint32_t> rank_of(loads.size());
  for (const std::uint32_t group : lightest_first) {
    rank_of[group] = static_cast<std::uint32_t>(partners_.size());
    partners_.push_back({0, loads[group], group});
  }
  first_word_.assign(partners_.size(), 0);

  // Among words of one count, the order of their rests is the order of their groups' loads.
  std::vector<std::uint32_t> members;
  std::vector<std::uint64_t> ranks;
  for (std::size_t end = heaviest_first.size(); end > 0;) {
    const std::uint64_t count = counts[heaviest_first[end - 1]];
    std::size_t begin = end;
    while (begin > 0 && counts[heaviest_first[begin - 1]] == count) --begin;
    members.clear();
    ranks.clear();
    for (const std::uint32_t word : heaviest_first.subspan(begin, end - begin)) {
      if (group_of[word] == kNoGroup) continue;
      if (count == 0) {
        partner_of_[word] = rank_of[group_of[word]];
      } else {
        members.push_back(word);
        ranks.push_back(rank_of[group_of[word]]);
      }
    }
    for (const std::uint32_t member : indices_by_rising_count(ranks)) {
      const std::uint32_t group = lightest_first[ranks[member]];
      if (partners_.back().count != count || partners_.back().group != group) {
        partners_.push_back({count, loads[group] - count, group});
        first_word_.push_back(static_cast<std::uint32_t>(words_.size()));
      }
      partner_of_[members[member]] = static_cast<std::uint32_t>(partners_.size() - 1);
      words_.push_back(members[member]);
    }
    end = begin;
  }
  first_word_.push_back(static_cast<std::uint32_t>(words_.size()));
  find_removals();
}

void PartnerTable::find_removals() {
  for (std::uint32_t index = 0; index < partners_.size(); ++index) {
    const Partner& partner = partners_[index];
    if (partner.count == 0 || partner.count + partner.rest <= rules_.total / 3) continue;
    const Removal removal{remove_gain(partner.count, partner.rest, rules_.total), partner.group};
    const bool same_group = removal.group == rules_.best_removal.group;
    if (removal.gain > rules_.best_removal.gain) {
      if (!same_group) {
        rules_.second_removal = rules_.best_removal;
        second_removal_word_ = best_removal_word_;
      }
      rules_.best_removal = removal;
      best_removal_word_ = words_of(index).front();
    } else if (!same_group && removal.gain > rules_.second_removal.gain) {
      rules_.second_removal = removal;
      second_removal_word_ = words_of(index).front();
    }
  }
}

ScanInput PartnerTable::scan_input(bool may_remove) const {
  ScanInput input{counts_, partner_of_, partners_, rules_};
  input.rules.may_remove = may_remove;
  return input;
}

std::uint32_t PartnerTable::word_to_remove_outside(std::uint32_t group) const {
  return rules_.best_removal.group == group ? second_removal_word_ : best_removal_word_;
}

}  // namespace divgroup
