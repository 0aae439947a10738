#pragma once

#include <cstddef>

#include "grouping/diverse/group_sums.hpp"
#include "grouping/diverse/layers.hpp"
#include "grouping/diverse/vacancies.hpp"
#include "support/random.hpp"

namespace divgroup {

/// Takes all words out of their slots, and refills those a tier at a time, each word cancelling
/// what its group has gathered so far. This reaches what no single trade can. The sums follow.
///
/// A tier gets a cluster of similar words, so every group that it reaches gets about the same from
/// it, and the cluster's mean stands in until then. What is left to cancel is then smallest, and it
/// is the last tiers that decide the result, so the large and tight ones come last.
void build_up(Slots& slots, GroupSums& sums, VacancyFiller& filler, Workers& workers,
              std::size_t largest_layer, Random& random);

}  // namespace divgroup
