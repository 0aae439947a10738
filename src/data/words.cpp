#include "divgroup/words.hpp"

#include <utility>

#include "data/check_limits.hpp"
#include "data/word_index.hpp"
#include "divgroup/error.hpp"
#include "support/options.hpp"
#include "support/text.hpp"

namespace divgroup {

WordList::WordList(std::string bytes, std::vector<std::size_t> ends)
    : bytes_(std::move(bytes)), ends_(std::move(ends)) {
  check_word_count(size());
  std::size_t begin = 0;
  for (const std::size_t end : ends_) {
    if (end < begin) throw InputError("WordList: the ends of the words must not fall");
    check_word_bytes(end - begin);
    begin = end;
  }
  if (begin != bytes_.size()) throw InputError("WordList: the last word must end with the bytes");
}

WordList WordList::numerals(std::size_t size) {
  WordList list;
  for (std::size_t number = 0; number < size; ++number) list.push_back(std::to_string(number));
  list.numerals_ = size;
  return list;
}

void WordList::push_back(std::string_view word) {
  check_word_count(size() + 1);
  check_word_bytes(word.size());
  bytes_.append(word);
  ends_.push_back(bytes_.size());
}

std::vector<std::uint32_t> WordList::find_all(const WordList& words) const {
  const WordIndex index(*this);
  std::vector<std::uint32_t> found(words.size());
  for (std::size_t i = 0; i < words.size(); ++i) found[i] = index.find(*this, words[i]);
  return found;
}

std::uint32_t WordList::index_of(std::string_view word, std::string_view option) const {
  std::uint32_t found = kNoWord;
  for (std::uint32_t index = 0; index < size(); ++index) {
    if ((*this)[index] != word) continue;
    if (found != kNoWord) {
      throw InputError(fmt::format(
          "{} {}: rows {} and {}, counting from 0, both have this name; {}", option, excerpt(word),
          found, index,
          in_terms("give the row's number", "rename one of them", "give the row's number")));
    }
    found = index;
  }
  if (found != kNoWord) return found;
  throw InputError(
      fmt::format("{} {}: it is not among the {} words", option, excerpt(word), size()));
}

}  // namespace divgroup
