#pragma once

#include <span>

#include "backend/shortlist.hpp"

namespace divgroup {

/// Backend::shortlist for one layer, a pair at a time.
void plain_shortlist(const SumsView& view, std::span<const LayerEntry> entries,
                     std::span<Listing> listings);

}  // namespace divgroup
