#include "group/freeze.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "divgroup/error.hpp"
#include "group/by_columns.hpp"
#include "group/methods.hpp"
#include "io/stream/text.hpp"
#include "sizes/sizes.hpp"
#include "support/options.hpp"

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
        sizes_(sizes_of(group_of_, count_groups(group_of_))) {}

  std::vector<std::uint32_t> run(const Execution& execution) && {
    const std::size_t empty = groups_ - sizes_.size() + std::ranges::count(sizes_, 0);
    if (empty > find_new_words().size() * per_word_) fail_as_too_many(empty);
    check_group_count(input_.counts.size(), groups_);
    sizes_.resize(groups_);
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

  [[noreturn]] void fail_as_too_many(std::size_t empty) {
    const std::size_t words = find_new_words().size();
    throw InputError(fmt::format(
        "{} new words cannot fill {} new groups, and {} moves no old word; lower {} to {} or less",
        words, empty, option::kFreeze.name(), option::kGroups.name(),
        groups_ - empty + words * per_word_));
  }

  /// An old word must be alone already, and keeps its id. A new one takes the first new groups.
  void pin() {
    auto next = sizes_.begin();
    for (const std::uint32_t word : options_.pinned) {
      for (std::uint32_t& group : groups_of(word)) {
        if (group == kNoGroup) {
          next = std::find(next, sizes_.end(), 0);
          if (next == sizes_.end()) {
            throw InputError(fmt::format(
                "cannot pin the new word {}: that would move old words, which {} forbids; raise {} "
                "to make room for it",
                name_of(word), option::kFreeze.name(), option::kGroups.name()));
          }
          *next = 1;
          group = static_cast<std::uint32_t>(next - sizes_.begin());
        } else if (sizes_[group] > 1) {
          throw InputError(fmt::format(
              "cannot pin the word {}: it shares group {} in {}, and {} moves no old word",
              name_of(word), group, option::kInitial.name(), option::kFreeze.name()));
        }
      }
    }
  }

  /// A group of one word may be a pin, so it is open only where there is no other choice.
  std::vector<std::uint32_t> open_groups() {
    std::vector<char> is_pinned(groups_);
    for (const std::uint32_t word : options_.pinned) {
      for (const std::uint32_t group : groups_of(word)) is_pinned[group] = 1;
    }
    std::vector<std::uint32_t> open;
    std::vector<std::uint32_t> lone;
    for (std::uint32_t group = 0; group < groups_; ++group) {
      if (is_pinned[group] == 0) (sizes_[group] == 1 ? lone : open).push_back(group);
    }
    if (open.size() + lone.size() < per_word_) {
      throw InputError(fmt::format("the pins leave too few groups for the new words; raise {}",
                                   option::kGroups.name()));
    }
    const std::size_t wanted =
        open.empty() ? lone.size() : per_word_ - std::min(per_word_, open.size());
    std::ranges::copy(std::span(lone).last(wanted), std::back_inserter(open));  // pins come first
    return open;
  }

  const GroupInput& input_;
  const GroupOptions& options_;
  std::size_t per_word_;
  std::size_t groups_;
  std::vector<std::uint32_t> group_of_;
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
