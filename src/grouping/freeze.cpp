#include "grouping/freeze.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/group_sizes.hpp"
#include "divgroup/error.hpp"
#include "grouping/by_columns.hpp"
#include "grouping/methods.hpp"
#include "support/options.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

/// The new words are a problem of their own, among the *open* groups, which the old words preload.
class Growth {
 public:
  Growth(const GroupInput& input, const GroupOptions& options)
      : input_(input),
        options_(options),
        per_word_(options.per_word.value_or(1)),
        groups_(options.groups.value_or(0)),
        group_of_(options.initial.begin(), options.initial.end()),
        old_groups_(count_groups(group_of_)),
        sizes_(sizes_of(group_of_, old_groups_)) {}

  std::vector<std::uint32_t> run(const Execution& execution) && {
    check_new_groups_fill();
    sizes_.resize(groups_);
    check_room();
    pin();
    const std::vector<std::uint32_t> words = find_new_words();
    if (words.empty()) return std::move(group_of_);

    const std::vector<std::uint32_t> open = open_groups();
    std::vector<std::uint32_t> place_of(groups_, kNoGroup);
    for (std::uint32_t place = 0; place < open.size(); ++place) place_of[open[place]] = place;
    std::vector<std::uint32_t> fixed(group_of_.size());
    std::ranges::transform(group_of_, fixed.begin(), [&](std::uint32_t group) {
      return group == kNoGroup ? kNoGroup : place_of[group];
    });
    const std::vector<std::uint32_t> placed =
        place_among_fixed(input_, options_, words, fixed, open.size(), execution);
    for (std::size_t at = 0; at < placed.size(); ++at) {
      group_of_[words[at / per_word_] * per_word_ + at % per_word_] = open[placed[at]];
    }
    return std::move(group_of_);
  }

 private:
  std::span<std::uint32_t> groups_of(std::size_t word) {
    return std::span(group_of_).subspan(word * per_word_, per_word_);
  }

  [[nodiscard]] std::string name_of(std::uint32_t word) const {
    return input_.words != nullptr ? excerpt((*input_.words)[word]) : std::to_string(word);
  }

  std::vector<std::uint32_t> find_new_words() {
    std::vector<std::uint32_t> words;
    for (std::uint32_t word = 0; word < input_.counts.size(); ++word) {
      const auto missing = static_cast<std::size_t>(std::ranges::count(groups_of(word), kNoGroup));
      if (missing == per_word_) {
        words.push_back(word);
      } else if (missing > 0) {
        throw InputError(fmt::format("{} gives word {} only some of its groups",
                                     option::kInitial.name(), name_of(word)));
      }
    }
    return words;
  }

  /// The option that sets the number of groups to this.
  [[nodiscard]] std::string setting_groups(std::string_view change, std::size_t groups) const {
    return options_.keep_entropy
               ? fmt::format("in place of {}, set {} to {}", option::kKeepEntropy.name(),
                             option::kGroups.name(), groups)
               : fmt::format("{} {} to {}", change, option::kGroups.name(), groups);
  }

  void check_new_groups_fill() {
    const std::size_t words = find_new_words().size();
    if (groups_ - old_groups_ <= words * per_word_) return;
    throw InputError(
        fmt::format("{} new words cannot fill {} new groups, and {} moves no old word; {} or less",
                    words, groups_ - old_groups_, option::kFreeze.name(),
                    setting_groups("lower", old_groups_ + words * per_word_)));
  }

  /// A new pin needs empty groups. Other new words need groups that are empty or already shared,
  /// since a group of one word may be a pin.
  void check_room() {
    const auto pins = static_cast<std::size_t>(std::ranges::count_if(
        options_.pinned, [&](std::uint32_t word) { return groups_of(word)[0] == kNoGroup; }));
    const auto empty = static_cast<std::size_t>(std::ranges::count(sizes_, 0));
    const std::size_t shared = groups_ - empty - std::ranges::count(sizes_, 1);
    const bool has_others = find_new_words().size() > pins;
    const std::size_t needed =
        pins * per_word_ + (has_others ? per_word_ - std::min(per_word_, shared) : 0);
    if (needed <= empty) return;
    throw InputError(fmt::format(
        "{}, and {} moves no old word; {} or more",
        pins * per_word_ > empty
            ? "a new pinned word needs a new group"
            : "new words would have to join a word that is alone in its group, as a pin is",
        option::kFreeze.name(), setting_groups("raise", groups_ + needed - empty)));
  }

  /// The groups that new words may take. The start's gaps come last, as empty groups fill in order.
  [[nodiscard]] std::vector<std::uint32_t> open_groups() const {
    std::vector<std::uint32_t> open;
    for (std::uint32_t group = 0; group < groups_; ++group) {
      if (sizes_[group] != 1) open.push_back(group);
    }
    std::ranges::stable_partition(
        open, [&](std::uint32_t group) { return group >= old_groups_ || sizes_[group] > 0; });
    return open;
  }

  /// An old word must be alone already, and keeps its id. A new one takes the first empty groups.
  void pin() {
    const std::vector<std::uint32_t> open = open_groups();
    auto next = open.begin();
    for (const std::uint32_t word : options_.pinned) {
      for (std::uint32_t& group : groups_of(word)) {
        if (group == kNoGroup) {
          next = std::find_if(next, open.end(), [&](auto one) { return sizes_[one] == 0; });
          group = *next;
          sizes_[group] = 1;
        } else if (sizes_[group] > 1) {
          throw InputError(fmt::format(
              "cannot pin the word {}: it shares group {} in {}, and {} moves no old word",
              name_of(word), group, option::kInitial.name(), option::kFreeze.name()));
        }
      }
    }
  }

  const GroupInput& input_;
  const GroupOptions& options_;
  std::size_t per_word_;
  std::size_t groups_;
  std::vector<std::uint32_t> group_of_;
  std::size_t old_groups_;
  std::vector<std::uint32_t> sizes_;
};

}  // namespace

std::vector<std::uint32_t> grow_frozen(const GroupInput& input, const GroupOptions& options,
                                       const Execution& execution) {
  std::vector<std::uint32_t> group_of = Growth(input, options).run(execution);
  const auto refine = entry_of(options.method).refine_new_words;
  return refine == nullptr ? group_of : refine(input, options, std::move(group_of), execution);
}

}  // namespace divgroup
