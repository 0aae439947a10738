#include "divgroup/grouping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "divgroup/error.hpp"
#include "io/stream/text.hpp"

namespace divgroup {

Grouping::Grouping(WordList words, std::vector<std::uint32_t> group_of, std::size_t per_word)
    : words_(std::move(words)), group_of_(std::move(group_of)), per_word_(per_word) {
  if (per_word == 0 || group_of_.size() % per_word != 0 || group_of_.size() / per_word != size()) {
    throw InputError(fmt::format("Grouping: {} words but {} group ids{}", size(), group_of_.size(),
                                 per_word == 1 ? "" : fmt::format(", at {} a word", per_word)));
  }
  std::vector<std::uint32_t> used(group_of_.size() + 1);  // by the last word there, from 1
  for (std::uint32_t word = 0; word < size(); ++word) {
    for (const std::uint32_t group : groups_of(word)) {
      std::uint32_t& user = used[std::min<std::size_t>(group, group_of_.size())];
      if (std::exchange(user, word + 1) == word + 1 && group < group_of_.size()) {
        throw InputError(fmt::format("the word {} has group {} twice; a word's groups must differ",
                                     excerpt(words_[word]), group));
      }
      groups_ = std::max(groups_, std::size_t{group} + 1);
    }
  }
  const auto first_empty = static_cast<std::size_t>(std::ranges::find(used, 0) - used.begin());
  if (first_empty < groups_) {
    throw InputError(fmt::format(
        "group {} has no word, but ids run up to {}; number the groups from 0 without gaps",
        first_empty, groups_ - 1));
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
