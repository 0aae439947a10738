#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "metrics/bigram_model.hpp"

namespace divgroup {

/// Viterbi search for a line's words, given their sets. After each token it keeps the `beam`
/// cheapest words, each with its best path; a tie goes to the lowest word. For one thread.
class alignas(64) BeamDecoder {
 public:
  /// The model must outlive the decoder.
  BeamDecoder(const BigramModel& model, std::size_t beam) : model_(model), beam_(beam) {}

  /// Takes the next part of a line, of which only the sets are seen. Returns the next words that
  /// are certain, and so all that are left if the line `ends`. Valid until the next call.
  std::span<const std::uint32_t> recover(std::span<const std::uint32_t> part, bool ends = true);

 private:
  struct Link {
    std::uint32_t word = 0;
    std::uint32_t from = 0;  ///< A place in the beam of the token before.
  };
  struct Path {
    std::uint64_t cost = 0;
    Link last;
  };

  void step(std::uint32_t set);
  void extend(std::uint32_t from, std::uint64_t cost, std::span<const BigramModel::Choice> choices);
  void settle(std::size_t tokens, std::uint32_t place);
  void settle_shared_start();

  const BigramModel& model_;
  std::size_t beam_;
  std::vector<Path> paths_;  // cheapest first; none between lines
  std::vector<Path> next_;
  std::vector<Link> links_;          // the beams of the tokens that are not settled yet
  std::vector<std::size_t> starts_;  // of each of those
  std::vector<std::uint32_t> words_;
};

}  // namespace divgroup
