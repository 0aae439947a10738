#pragma once

#include <span>

#include "backend/shortlist.hpp"

namespace divgroup {

/// Backend::shortlist for one layer, a pair at a time.
void plain_shortlist(const SumsView& view, std::span<const Seat> seats,
                     std::span<Listing> listings);

}  // namespace divgroup
