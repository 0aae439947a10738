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
  /// Fills in a layer's entries, but for their weights, and says which slot each stands for.
  using Describe = std::function<void(const WavePlan::Layer&, std::span<LayerEntry>,
                                      std::span<std::uint32_t> slots)>;

  VacancyFiller(GroupSums& sums, Backends backends, Workers& workers)
      : sums_(sums), backends_(backends), workers_(workers) {}

  void fill(std::span<const WavePlan::Layer> layers, const Describe& describe);

  // These are of the last wave, with a value for each entry.
  [[nodiscard]] std::span<const LayerEntry> entries() const { return entries_; }
  [[nodiscard]] std::span<const std::uint32_t> slots() const { return slots_; }

  /// The entry whose word fills the vacancy.
  [[nodiscard]] std::span<std::uint32_t> chosen() { return chosen_; }

 private:
  GroupSums& sums_;
  Backends backends_;
  Workers& workers_;
  std::vector<std::uint32_t> starts_;
  LargeVector<LayerEntry> entries_;
  LargeVector<std::uint32_t> slots_;
  LargeVector<Listing> listings_;
  LargeVector<std::uint32_t> chosen_;
};

}  // namespace divgroup
