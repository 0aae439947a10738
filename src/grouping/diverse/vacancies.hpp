#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "grouping/diverse/group_sums.hpp"
#include "grouping/diverse/layers.hpp"

namespace divgroup {

/// A few rows take a CPU less time than a call to a GPU does.
struct Backends {
  Backend& for_large;
  Backend& for_small;
};

/// Matches the words of a wave's layers to their vacancies.
///
/// A word in a vacancy costs its cosines with the rest of that group, which is one dot product. So
/// a layer is an assignment problem whose costs are a matrix product. It is solved on 8-bit codes
/// and on each side's shortlists, so the answer is good, and not proved best.
class VacancyFiller {
 public:
  /// Fills in a layer's seats, but for their weights, and says which slot each stands for.
  using Describe =
      std::function<void(const Schedule::Layer&, std::span<Seat>, std::span<std::uint32_t> slots)>;

  VacancyFiller(GroupSums& sums, Backends backends, Crew& crew)
      : sums_(sums), backends_(backends), crew_(crew) {}

  void fill(std::span<const Schedule::Layer> layers, const Describe& describe);

  // These are of the last wave, with an entry for each seat.
  [[nodiscard]] std::span<const Seat> seats() const { return seats_; }
  [[nodiscard]] std::span<const std::uint32_t> slots() const { return slots_; }

  /// The seat whose word fills the vacancy.
  [[nodiscard]] std::span<std::uint32_t> chosen() { return chosen_; }

 private:
  GroupSums& sums_;
  Backends backends_;
  Crew& crew_;
  std::vector<std::uint32_t> starts_;
  LargeVector<Seat> seats_;
  LargeVector<std::uint32_t> slots_;
  LargeVector<Listing> listings_;
  LargeVector<std::uint32_t> chosen_;
};

}  // namespace divgroup
