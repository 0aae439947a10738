#include "data/token_ids.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>
#include <utility>

#include "data/check_limits.hpp"
#include "data/pair_counter.hpp"
#include "data/renumber.hpp"
#include "divgroup/error.hpp"
#include "divgroup/limits.hpp"
#include "divgroup/vocabulary.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

InputError token_id_past_limit(std::string_view id) {
  return InputError{fmt::format("the token id {} passes the limit of {}", id, limits::kWords - 1)};
}

std::uint32_t token_id_spelt_by(std::string_view word) {
  std::uint32_t id = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), id);
  if (word.empty() || end != word.data() + word.size() || (word[0] == '0' && word.size() > 1)) {
    throw InputError(fmt::format(
        "a row for each token id needs words that are ids, such as 0 or 517, and {} is not one",
        excerpt(word)));
  }
  if (error != std::errc() || id >= limits::kWords) throw token_id_past_limit(excerpt(word));
  return id;
}

}  // namespace

std::vector<std::uint32_t> token_ids_spelt_by(const WordList& words) {
  std::vector<std::uint32_t> ids(words.size());
  for (std::size_t word = 0; word < ids.size(); ++word) ids[word] = token_id_spelt_by(words[word]);
  return ids;
}

Vocabulary by_token_id(Vocabulary vocabulary, std::size_t least_size) {
  check_word_count(least_size);
  if (vocabulary.words().is_numerals() && vocabulary.size() >= least_size) return vocabulary;
  const std::vector<std::uint32_t> ids = token_ids_spelt_by(vocabulary.words());
  std::size_t size = least_size;
  for (const std::uint32_t id : ids) size = std::max(size, std::size_t{id} + 1);

  std::vector<std::uint64_t> counts(size);
  for (std::size_t word = 0; word < ids.size(); ++word) {
    counts[ids[word]] += vocabulary.counts()[word];
  }
  std::vector<NeighbourPair> pairs;
  pairs.reserve(vocabulary.neighbours().size());
  append_renumbered(vocabulary.neighbours(), ids, pairs);
  return {WordList::numerals(size), std::move(counts), pairs};
}

struct __attribute__((visibility("hidden"))) TokenIdCounter::State {
  std::vector<std::uint64_t> counts;
  std::optional<PairCounter> pairs;
};

TokenIdCounter::TokenIdCounter(bool neighbours) : state_(std::make_unique<State>()) {
  if (neighbours) state_->pairs.emplace();
}
TokenIdCounter::TokenIdCounter(TokenIdCounter&&) noexcept = default;
TokenIdCounter& TokenIdCounter::operator=(TokenIdCounter&&) noexcept = default;
TokenIdCounter::~TokenIdCounter() = default;

void TokenIdCounter::add(std::span<const std::uint32_t> sequence) {
  if (sequence.empty()) return;
  const std::size_t largest = std::ranges::max(sequence);
  if (largest >= limits::kWords) throw token_id_past_limit(std::to_string(largest));
  if (largest >= state_->counts.size()) state_->counts.resize(largest + 1);
  for (const std::uint32_t id : sequence) ++state_->counts[id];
  if (!state_->pairs) return;
  state_->pairs->add(sequence);
  state_->pairs->add({&kLineEdge, 1});
}

Vocabulary TokenIdCounter::vocabulary() const {
  std::vector<NeighbourPair> pairs;
  if (state_->pairs) pairs = state_->pairs->pairs();
  return {WordList::numerals(state_->counts.size()), state_->counts, pairs};
}

}  // namespace divgroup
