#pragma once

#include <cstdint>
#include <span>

#include "grouping/entropy/many_columns/placement.hpp"
#include "support/hash_table.hpp"

namespace divgroup {

/// The sets of groups that words have been given, each known by a hash.
class TakenSets {
 public:
  explicit TakenSets(std::size_t most);

  /// Returns whether the set is new.
  bool insert(std::uint64_t hash);
  bool insert(std::span<const std::uint32_t> groups) { return insert(hash_of(groups)); }

  /// The sum of the groups' scramble().
  static std::uint64_t hash_of(std::span<const std::uint32_t> groups);

 private:
  struct Slot {
    std::uint32_t mark = 0;

    [[nodiscard]] bool is_free() const { return mark == 0; }
  };

  bool insert_now(std::uint64_t hash);

  HashTable<Slot> table_;
  std::vector<bool> marks_;
  std::vector<std::uint64_t> waiting_;
};

/// Gives words that have no groups the cheapest ones, in the order given, which is heaviest first.
class AddPass {
 public:
  /// `tokens` are those of the words to come. While enough are left to level the loads again, a
  /// word may take dearer groups than the cheapest, to have a set of its own. That starts once
  /// `repeats` words have been given a set that another has.
  AddPass(ColumnLoads& loads, Placement& placement, TakenSets& taken, double tokens,
          std::size_t repeats = 0)
      : loads_(loads),
        placement_(placement),
        taken_(taken),
        tokens_left_(tokens),
        repeats_left_(repeats) {}

  /// Returns the chooser, if it needed one, which has been told of every change.
  std::unique_ptr<Chooser> run(std::span<const std::uint32_t> words,
                               const std::function<CountRow(std::uint32_t)>& row_of,
                               const ChooserMaker& make_chooser, const Tick& tick);

 private:
  void take_empty_groups();
  void choose(std::uint32_t word, CountRow row, Chooser& chooser);
  [[nodiscard]] double allowance_for(CountRow row) const;
  void find_own_set(std::uint32_t word, double allowance, Chooser& chooser);
  void add(std::uint32_t word, CountRow row);
  void add_in_turn(std::span<const std::uint32_t> words, CountRow row, Chooser& chooser);
  void add_to_lightest(std::span<const std::uint32_t> words,
                       const std::function<CountRow(std::uint32_t)>& row_of);

  ColumnLoads& loads_;
  Placement& placement_;
  TakenSets& taken_;
  double tokens_left_;
  std::size_t repeats_left_;
  std::vector<std::uint32_t> chosen_;
  std::vector<std::uint32_t> empty_;
  std::vector<double> costs_;
  std::vector<Offer> spares_;
  std::vector<std::uint32_t> trial_;
};

}  // namespace divgroup
