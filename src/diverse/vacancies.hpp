#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "backend/backend.hpp"
#include "divgroup/vectors.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

/// A product of a few rows takes a CPU less time than a call to a GPU does.
struct Backends {
  Backend& for_large;
  Backend& for_small;
};

/// Matches words to as many vacancies in different groups.
///
/// A word in a vacancy costs its cosines with the rest of that group, which is one dot product. So
/// this is an assignment problem whose costs are a matrix product. It is solved on 8-bit codes and
/// on each side's shortlists, so the answer is good, and not proved best.
class VacancyFiller {
 public:
  /// `describe(i, values)` writes the vector that a word for vacancy i should point along.
  using Describe = std::function<void(std::size_t, float*)>;

  /// `on_start` is told the number of words at the start of each call, and may throw.
  VacancyFiller(const Vectors& vectors, Backends backends, unsigned threads,
                std::function<void(std::size_t)> on_start)
      : vectors_(vectors), backends_(backends), team_(threads), on_start_(std::move(on_start)) {}

  /// For each vacancy, the index in `words` of its word.
  std::vector<std::uint32_t> fill(std::span<const std::uint32_t> words, const Describe& describe);

 private:
  const Vectors& vectors_;
  Backends backends_;
  ThreadTeam team_;
  std::function<void(std::size_t)> on_start_;
};

}  // namespace divgroup
