#include "grouping/entropy/one_column/commit.hpp"

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "grouping/entropy/lightest_group.hpp"

namespace divgroup {
namespace {

class Committer {
 public:
  Committer(const Counts& counts, const PartnerTable& table, Assignment& assignment)
      : counts_(counts),
        table_(table),
        assignment_(assignment),
        lightest_(assignment.loads),
        words_gone_(table.partners().size()) {}

  /// Whether the operation still gained, and so was carried out.
  bool carry_out(std::uint32_t word, std::uint32_t partner) {
    const bool assigned = assignment_.group_of[word] != kNoGroup;
    if (partner == kNone) return assigned && remove(word);
    const std::uint64_t partner_count = table_.partners()[partner].count;
    if (partner_count == 0) {
      return assigned ? trade(word, lightest_.get(), kNone) : place(word, lightest_.get(), kNone);
    }
    const std::uint32_t other = assigned ? word_of_lowest_rest(partner_count) : word_of(partner);
    if (other == kNone) return false;
    const std::uint32_t group = assignment_.group_of[other];
    return assigned ? trade(word, group, other) : place(word, group, other);
  }

 private:
  /// A group's load when it was last looked at, and the partner.
  using Entry = std::pair<std::uint64_t, std::uint32_t>;

  [[nodiscard]] std::uint64_t count_of(std::uint32_t word) const {
    return word == kNone ? 0 : counts_.of_word[word];
  }

  void put(std::uint32_t word, std::uint32_t group) {
    if (word == kNone) return;
    const std::uint32_t old_group = assignment_.group_of[word];
    assignment_.put(word, count_of(word), group);
    if (old_group != kNoGroup) lightest_.update(old_group);
    if (group != kNoGroup) lightest_.update(group);
  }

  /// Asks for more than the rounding error, or the search could go round in a circle.
  [[nodiscard]] bool surely_gains(std::uint64_t before, std::uint64_t after) const {
    const auto change = static_cast<double>(std::max(before, after) - std::min(before, after));
    return load_change_gain(before, after, counts_.total) > 0x1p-44 * change;
  }

  bool remove(std::uint32_t word) {
    const std::uint64_t load = assignment_.loads[assignment_.group_of[word]];
    if (!surely_gains(load, load - count_of(word))) return false;
    put(word, kNoGroup);
    return true;
  }

  /// An add or a swap. A swap across groups is an add and a removal, each nominated by its word.
  bool place(std::uint32_t word, std::uint32_t group, std::uint32_t other) {
    const std::uint64_t load = assignment_.loads[group];
    if (!surely_gains(load, load - count_of(other) + count_of(word))) return false;
    put(other, kNoGroup);
    put(word, group);
    return true;
  }

  /// A move or an exchange.
  bool trade(std::uint32_t word, std::uint32_t group, std::uint32_t other) {
    const std::uint32_t home = assignment_.group_of[word];
    if (!trade_gains(count_of(word), assignment_.loads[home] - count_of(word), count_of(other),
                     assignment_.loads[group] - count_of(other))) {
      return false;
    }
    put(other, home);
    put(word, group);
    return true;
  }

  /// A word of the partner that is still in its group, or kNone.
  std::uint32_t word_of(std::uint32_t partner) {
    const std::span<const std::uint32_t> words = table_.words_of(partner);
    for (std::uint32_t& gone = words_gone_[partner]; gone < words.size(); ++gone) {
      if (assignment_.group_of[words[gone]] == table_.partners()[partner].group) return words[gone];
    }
    return kNone;
  }

  /// A heap learns of a changed load only when the entry reaches its top, so it can miss a group
  /// that has become lighter. The next scan finds that one.
  std::uint32_t word_of_lowest_rest(std::uint64_t count) {
    const std::span<const Partner> partners = table_.partners();
    const auto [found, is_new] = heaps_.try_emplace(count);
    std::vector<Entry>& heap = found->second;
    if (is_new) {  // the table is in rising order, which makes a heap
      for (const Partner& partner :
           std::ranges::equal_range(partners, count, {}, &Partner::count)) {
        heap.emplace_back(partner.rest + count, &partner - partners.data());
      }
    }
    while (!heap.empty()) {
      const auto [known_load, partner] = heap.front();
      const std::uint32_t word = word_of(partner);
      const std::uint64_t load = assignment_.loads[partners[partner].group];
      if (word != kNone && load <= known_load) return word;
      std::ranges::pop_heap(heap, std::greater<>());
      heap.pop_back();
      if (word == kNone) continue;
      heap.emplace_back(load, partner);
      std::ranges::push_heap(heap, std::greater<>());
    }
    return kNone;
  }

  const Counts& counts_;
  const PartnerTable& table_;
  Assignment& assignment_;
  LightestGroup lightest_;
  std::vector<std::uint32_t> words_gone_;                        // for each partner
  std::unordered_map<std::uint64_t, std::vector<Entry>> heaps_;  // for each nominated count
};

}  // namespace

std::size_t commit(const Counts& counts, const PartnerTable& table,
                   std::span<const Nomination> nominations, Assignment& assignment) {
  std::vector<std::pair<double, std::uint32_t>> queue;
  for (std::uint32_t word = 0; word < nominations.size(); ++word) {
    if (nominations[word].gain > 0) queue.emplace_back(-nominations[word].gain, word);
  }
  std::ranges::sort(queue);

  Committer committer(counts, table, assignment);
  std::size_t committed = 0;
  for (const auto& [loss, word] : queue) {
    if (committer.carry_out(word, nominations[word].partner)) ++committed;
  }
  return committed;
}

}  // namespace divgroup
