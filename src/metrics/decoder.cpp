#include "metrics/decoder.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace divgroup {

std::span<const std::uint32_t> BeamDecoder::recover(std::span<const std::uint32_t> part,
                                                    bool ends) {
  words_.clear();
  if (paths_.empty()) paths_ = {{0, {model_.edge(), 0}}};
  for (const std::uint32_t word : part) step(model_.set_of(word));
  if (ends) {
    step(model_.set_of(model_.edge()));
    words_.pop_back();
    paths_.clear();
  } else {
    settle_shared_start();
  }
  return words_;
}

// A word that is not among the first `beam_` of a list loses to those that are, so a step's work
// does not depend on the size of the set. All unseen pairs are best begun from the same path.
void BeamDecoder::step(std::uint32_t set) {
  next_.clear();
  std::pair<std::uint64_t, std::uint32_t> backoff = {UINT64_MAX, 0};
  for (std::uint32_t from = 0; from < paths_.size(); ++from) {
    const auto& [cost, last] = paths_[from];
    extend(from, cost, model_.successors(last.word, set, beam_));
    backoff = std::min(backoff, {cost + model_.backoff_cost(last.word), from});
  }
  extend(backoff.second, backoff.first, model_.members(set, beam_));
  std::swap(paths_, next_);
  starts_.push_back(links_.size());
  for (const Path& path : paths_) links_.push_back(path.last);
  if (paths_.size() == 1) settle(starts_.size(), 0);
}

void BeamDecoder::extend(std::uint32_t from, std::uint64_t cost,
                         std::span<const BigramModel::Choice> choices) {
  const auto rank = [](const Path& path) { return std::pair(path.cost, path.last.word); };
  for (const BigramModel::Choice& choice : choices) {
    const Path path = {cost + choice.cost, {choice.word, from}};
    if (next_.size() == beam_ && rank(path) >= rank(next_.back())) return;
    const auto rival =
        std::ranges::find(next_, choice.word, [](const Path& other) { return other.last.word; });
    if (rival != next_.end()) {
      if (rival->cost <= path.cost) continue;
      next_.erase(rival);
    } else if (next_.size() == beam_) {
      next_.pop_back();
    }
    next_.insert(std::ranges::lower_bound(next_, rank(path), {}, rank), path);
  }
}

// Nothing that follows can change the words that all paths share.
void BeamDecoder::settle_shared_start() {
  std::vector<std::uint32_t> places(paths_.size());
  std::iota(places.begin(), places.end(), 0);
  for (std::size_t tokens = starts_.size(); tokens > 0; --tokens) {
    if (std::ranges::count(places, places[0]) == std::ssize(places))
      return settle(tokens, places[0]);
    for (std::uint32_t& place : places) place = links_[starts_[tokens - 1] + place].from;
  }
}

// The first tokens take the words of the path that is at `place` after the last of them.
void BeamDecoder::settle(std::size_t tokens, std::uint32_t place) {
  const std::size_t settled = words_.size();
  words_.resize(settled + tokens);
  for (std::size_t token = tokens; token-- > 0;) {
    const Link link = links_[starts_[token] + place];
    words_[settled + token] = link.word;
    place = link.from;
  }
  const std::size_t used = tokens < starts_.size() ? starts_[tokens] : links_.size();
  links_.erase(links_.begin(), links_.begin() + static_cast<std::ptrdiff_t>(used));
  starts_.erase(starts_.begin(), starts_.begin() + static_cast<std::ptrdiff_t>(tokens));
  for (std::size_t& start : starts_) start -= used;
}

}  // namespace divgroup
