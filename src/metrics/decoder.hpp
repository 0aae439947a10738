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

  /// The words found for a line of which only the sets are seen. Valid until the next call.
  std::span<const std::uint32_t> recover(std::span<const std::uint32_t> line);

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
  void settle();

  const BigramModel& model_;
  std::size_t beam_;
  std::vector<Path> paths_;  // cheapest first
  std::vector<Path> next_;
  std::vector<Link> links_;          // the beams of the tokens that are not settled yet
  std::vector<std::size_t> starts_;  // of each of those
  std::vector<std::uint32_t> words_;
};

}  // namespace divgroup
