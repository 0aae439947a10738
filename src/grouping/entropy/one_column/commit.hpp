#pragma once

#include <cstddef>
#include <span>

#include "backend/entropy_gain.hpp"
#include "grouping/entropy/assignment.hpp"
#include "grouping/entropy/one_column/partners.hpp"

namespace divgroup {

/// Carries out a scan's nominations, greatest gain first, and returns how many. Each is checked
/// again on the current loads, so each one raises the entropy.
///
/// Most words nominate the same few partners, which the first of them use up. So a nomination
/// stands for its partner's *count*, and goes to whichever partner of that count has the lowest
/// rest by then: for an add or a move, to the lightest group.
std::size_t commit(const Counts& counts, const PartnerTable& table,
                   std::span<const Nomination> nominations, Assignment& assignment);

}  // namespace divgroup
