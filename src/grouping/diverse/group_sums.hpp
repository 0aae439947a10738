#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "divgroup/vectors.hpp"
#include "grouping/diverse/workers.hpp"
#include "support/large_vector.hpp"

namespace divgroup {

/// Each group's exact sum of directions, and what a back end has yet to learn of them.
class GroupSums {
 public:
  /// The ids must have been checked. `vectors` and `workers` must outlive the sums.
  GroupSums(const Vectors& vectors, std::span<const std::uint32_t> group_of, std::size_t groups,
            Workers& workers);

  /// Adds them up again, for groups of the same sizes.
  void recount(std::span<const std::uint32_t> group_of);

  [[nodiscard]] const SumsView& view() const { return view_; }

  /// Rows that may take a word's place for a while. They are numbered after the words.
  void set_stand_ins(LargeVector<std::int32_t> rows);

  /// What one cosine counts for in the group's mean, or 0 if it has no pair.
  [[nodiscard]] double pair_weight(std::uint32_t group) const {
    const double n = sizes_[group];
    return n < 2 ? 0 : 2 / (n * (n - 1));
  }

  /// What each replacement would add to its group's mean distance, to within 1e-14.
  [[nodiscard]] std::vector<double> gains(std::span<const Replacement> changes) const;

  /// No two may be in one group.
  void replace(std::span<const Replacement> changes);

  /// As mean_intra_distance(), while no group has a stand-in.
  [[nodiscard]] std::optional<double> mean_distance() const;

  /// Runs the one back end that may keep a copy of the sums, and tells it what has changed.
  void shortlist(Backend& keeper, const Wave& wave, std::span<Listing> listings);

 private:
  template <class Visit>
  void for_each(std::span<const Replacement> changes, const Visit& visit) const;
  void forget_sums();

  const Vectors& vectors_;
  Workers& workers_;
  LargeVector<std::int64_t> sums_;
  std::vector<std::uint32_t> sizes_;  // words with vectors
  LargeVector<std::int32_t> stand_ins_;
  SumsView view_;
  ShortlistTask::Kept kept_ = ShortlistTask::Kept::kNothing;
  std::vector<Replacement> untold_;
};

}  // namespace divgroup
