#include "divgroup/grouping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "divgroup/error.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

/// A group takes memory in every user of a grouping, whether it has words or not.
constexpr std::size_t kMostEmptyGroups = std::size_t{1} << 24;

}  // namespace

Grouping::Grouping(WordList words, std::vector<std::uint32_t> group_of, std::size_t per_word)
    : words_(std::move(words)), group_of_(std::move(group_of)), per_word_(per_word) {
  if (per_word == 0 || group_of_.size() % per_word != 0 || group_of_.size() / per_word != size()) {
    throw InputError(fmt::format("Grouping: {} words but {} group ids{}", size(), group_of_.size(),
                                 per_word == 1 ? "" : fmt::format(", at {} a word", per_word)));
  }
  for (const std::uint32_t group : group_of_) {
    if (group != kNoGroup) groups_ = std::max(groups_, std::size_t{group} + 1);
  }
  if (groups_ > group_of_.size() + kMostEmptyGroups) {
    throw InputError(fmt::format(
        "the group id {} would leave over {} groups without a word; number the groups from 0",
        groups_ - 1, kMostEmptyGroups));
  }
  if (std::ranges::find(group_of_, kNoGroup) != group_of_.end()) {
    std::ranges::replace(group_of_, kNoGroup, static_cast<std::uint32_t>(groups_++));
  }
  if (per_word == 1) return;
  std::vector<std::uint32_t> last_word(groups_, kNoWord);
  for (std::uint32_t word = 0; word < size(); ++word) {
    for (const std::uint32_t group : groups_of(word)) {
      if (std::exchange(last_word[group], word) == word) {
        throw InputError(fmt::format("the word {} has group {} twice; a word's groups must differ",
                                     excerpt(words_[word]), group));
      }
    }
  }
}

std::vector<std::uint32_t> Grouping::groups_for(const WordList& words) const {
  std::vector<std::uint32_t> joined;
  joined.reserve(words.size() * per_word_);
  for (const std::uint32_t word : words_.find_all(words)) {
    for (std::size_t place = 0; place < per_word_; ++place) {
      joined.push_back(word == kNoWord ? kNoGroup : groups_of(word)[place]);
    }
  }
  return joined;
}

}  // namespace divgroup
