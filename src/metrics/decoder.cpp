#include "metrics/decoder.hpp"

#include <algorithm>
#include <utility>

namespace divgroup {

std::span<const std::uint32_t> BeamDecoder::recover(std::span<const std::uint32_t> line) {
  words_.clear();
  paths_ = {{0, {model_.edge(), 0}}};
  for (const std::uint32_t word : line) step(model_.set_of(word));
  step(model_.set_of(model_.edge()));
  return std::span(words_).first(line.size());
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
  if (paths_.size() == 1) settle();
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

// With one path left, nothing that follows can change its words.
void BeamDecoder::settle() {
  const std::size_t settled = words_.size();
  words_.resize(settled + starts_.size());
  std::uint32_t place = 0;
  for (std::size_t token = starts_.size(); token-- > 0;) {
    const Link link = links_[starts_[token] + place];
    words_[settled + token] = link.word;
    place = link.from;
  }
  links_.clear();
  starts_.clear();
}

}  // namespace divgroup
