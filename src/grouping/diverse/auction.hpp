#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace divgroup {

/// What it is worth to a bidder to get an item.
struct Bid {
  std::uint32_t bidder;
  std::uint32_t item;
  std::int32_t worth;
};

/// Gives each of `size` bidders a different item that it has a bid for, by Bertsekas's auction. The
/// total worth is within size * `precision` of the greatest. Every bidder must have a bid for the
/// item of its own number, so that a solution exists.
std::vector<std::uint32_t> auction(std::size_t size, std::span<const Bid> bids,
                                   std::int64_t precision);

}  // namespace divgroup
