#include "grouping/entropy/many_columns/add_pass.hpp"

#include <bit>
#include <numeric>
#include <utility>

#include "grouping/entropy/greedy.hpp"
#include "grouping/entropy/many_columns/runs.hpp"

namespace divgroup {
namespace {

double tokens_in(CountRow row) {
  std::uint64_t tokens = 0;
  for (const Term& term : row) tokens += term.count;
  return static_cast<double>(tokens);
}

}  // namespace

TakenSets::TakenSets(std::size_t most) : table_(most + 1), marks_(std::bit_ceil(8 * most)) {}

std::uint64_t TakenSets::hash_of(std::span<const std::uint32_t> groups) {
  std::uint64_t hash = 0;
  for (const std::uint32_t group : groups) hash += scramble(group);
  return hash;
}

bool TakenSets::insert_now(std::uint64_t hash) {
  const auto mark = static_cast<std::uint32_t>(hash | 1);
  Slot& slot = table_.find(hash >> 32, [&](Slot other) { return other.mark == mark; });
  return std::exchange(slot, {mark}).is_free();
}

// The table is too large for the nearer caches. A mark whose bit is clear is new without asking it,
// and goes in later, once its slot has been fetched.
bool TakenSets::insert(std::uint64_t hash) {
  const std::size_t bit = static_cast<std::uint32_t>(hash) / 2 & (marks_.size() - 1);
  const bool is_new = !marks_[bit];
  marks_[bit] = true;
  if (!is_new || waiting_.size() == 16) {
    for (const std::uint64_t earlier : waiting_) insert_now(earlier);
    waiting_.clear();
  }
  if (!is_new) return insert_now(hash);
  table_.prefetch(hash >> 32);
  waiting_.push_back(hash);
  return true;
}

// No group is cheaper than an empty one, and this leaves none empty.
void AddPass::take_empty_groups() {
  empty_.clear();
  while (empty_.size() < placement_.per_word()) {
    const std::uint32_t group = placement_.first_empty(empty_.empty() ? 0 : empty_.back() + 1);
    if (group == kNoGroup) break;
    empty_.push_back(group);
  }
  chosen_ = empty_;
}

void AddPass::choose(std::uint32_t word, CountRow row, Chooser& chooser) {
  take_empty_groups();
  chooser.cheapest(empty_, placement_.per_word() - empty_.size(), chosen_);
  // A set with a group that was empty is new.
  if (!taken_.insert(chosen_)) find_own_set(word, allowance_for(row), chooser);
}

// Groups that have only ever been chosen together cost the same, so the cheapest sets would repeat
// for good. Loads differ by about one row like this, and the allowance spans that step.
double AddPass::allowance_for(CountRow row) const {
  const double covers = tokens_left_ * static_cast<double>(placement_.per_word()) /
                        (tokens_in(row) * static_cast<double>(loads_.groups()));
  if (covers < 3 || repeats_left_ > 0) return 0;
  double step = 0;
  for (const auto [column, tokens] : row) {
    const auto count = static_cast<double>(tokens);
    step += loads_.view().weights[column] * count * count /
            (loads_.of_column(column)[chosen_.front()] + count);
  }
  return 1.5 * step;
}

// A short walk among the sets within the allowance, which the word's index steers.
void AddPass::find_own_set(std::uint32_t word, double allowance, Chooser& chooser) {
  constexpr std::size_t kMostSpares = 64;
  constexpr std::uint64_t kSteps = 32;
  costs_.resize(chosen_.size());
  chooser.price(chosen_, costs_.data());
  spares_.clear();
  chooser.affordable(std::ranges::max(costs_) + allowance, kMostSpares + chosen_.size(), spares_);
  std::erase_if(spares_,
                [&](const Offer& spare) { return std::ranges::count(chosen_, spare.group) > 0; });
  trial_ = chosen_;
  std::uint64_t hash = TakenSets::hash_of(trial_);
  double spent = 0;
  for (std::uint64_t step = 0; step < kSteps && !spares_.empty(); ++step) {
    const std::uint64_t draw = scramble(word * kSteps + step);
    const std::size_t place = (draw >> 32) * trial_.size() >> 32;
    Offer& spare = spares_[(draw & UINT32_MAX) * spares_.size() >> 32];
    const double after = spent + (spare.cost - costs_[place]);
    if (after > allowance) continue;
    spent = after;
    hash += scramble(spare.group) - scramble(trial_[place]);
    std::swap(costs_[place], spare.cost);
    std::swap(trial_[place], spare.group);
    if (taken_.insert(hash)) return chosen_.swap(trial_);
  }
  if (repeats_left_ > 0) --repeats_left_;
}

void AddPass::add(std::uint32_t word, CountRow row) {
  // So that each place in the words' rows takes every group about as often.
  std::size_t turn = (scramble(word) >> 32) * chosen_.size() >> 32;
  trial_.resize(chosen_.size());
  for (std::uint32_t& group : trial_) {
    group = chosen_[turn];
    turn = turn + 1 == chosen_.size() ? 0 : turn + 1;
  }
  placement_.place(word, trial_);
  loads_.add(row, chosen_);
  if (placement_.per_word() > 1) tokens_left_ -= tokens_in(row);
}

// For one group a word, once no group is empty.
void AddPass::add_in_turn(std::span<const std::uint32_t> words, CountRow row, Chooser& chooser) {
  for (; !words.empty(); words = words.subspan(chosen_.size())) {
    chosen_.clear();
    chooser.cheapest_in_turn(words.size(), chosen_);
    for (std::size_t at = 0; at < chosen_.size(); ++at)
      placement_.place(words[at], {&chosen_[at], 1});
    loads_.add(row, chosen_);
    chooser.changed(row, chosen_, /*removed=*/false);
  }
}

// With one column the cheapest group is the lightest.
void AddPass::add_to_lightest(std::span<const std::uint32_t> words,
                              const std::function<CountRow(std::uint32_t)>& row_of) {
  std::vector<std::uint64_t> counts(words.size());
  std::ranges::transform(words, counts.begin(), [&](auto word) { return row_of(word)[0].count; });
  std::vector<std::uint32_t> in_turn(words.size());
  std::iota(in_turn.begin(), in_turn.end(), 0);
  const std::span<const double> loads = loads_.of_column(0);
  const Assignment placed = greedy_pass({counts, std::move(in_turn)}, {loads.begin(), loads.end()});
  for (std::size_t at = 0; at < words.size(); ++at) {
    placement_.place(words[at], {&placed.group_of[at], 1});
    loads_.add(row_of(words[at]), placed.group_of[at]);
  }
}

std::unique_ptr<Chooser> AddPass::run(std::span<const std::uint32_t> words,
                                      const std::function<CountRow(std::uint32_t)>& row_of,
                                      const ChooserMaker& make_chooser, const Tick& tick) {
  for (; !words.empty(); words = words.subspan(1)) {
    take_empty_groups();
    if (chosen_.size() < placement_.per_word()) break;
    if (placement_.per_word() > 1) taken_.insert(chosen_);
    add(words.front(), row_of(words.front()));
  }
  if (words.empty()) return nullptr;
  if (loads_.view().columns == 1 && placement_.per_word() == 1) {
    add_to_lightest(words, row_of);
    return nullptr;
  }
  std::unique_ptr<Chooser> chooser = make_chooser(loads_);
  visit_runs(words, row_of, placement_.per_word(), *chooser, tick,
             [&](CountRow row, std::span<const std::uint32_t> run) {
               if (placement_.per_word() == 1) return add_in_turn(run, row, *chooser);
               for (const std::uint32_t word : run) {
                 placement_.prefetch(word);
                 choose(word, row, *chooser);
                 add(word, row);
                 chooser->changed(row, chosen_, /*removed=*/false);
               }
             });
  return chooser;
}

}  // namespace divgroup
