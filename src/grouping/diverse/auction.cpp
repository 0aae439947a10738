#include "grouping/diverse/auction.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "backend/entropy_gain.hpp"

namespace divgroup {
namespace {

class Auction {
 public:
  Auction(std::size_t size, std::span<const Bid> bids)
      : first_offer_(size + 2), offers_(bids.size()), prices_(size), owner_(size, kNone) {
    for (const Bid& bid : bids) ++first_offer_[bid.bidder + 2];
    std::partial_sum(first_offer_.begin(), first_offer_.end(), first_offer_.begin());
    for (const Bid& bid : bids) offers_[first_offer_[bid.bidder + 1]++] = {bid.item, bid.worth};
    const auto [least, most] = std::ranges::minmax(bids, {}, &Bid::worth);
    range_ = std::int64_t{most.worth} - least.worth;
  }

  /// Coarse phases find rough prices quickly, and spare the fine ones long price wars.
  std::vector<std::uint32_t> run(std::int64_t precision) {
    std::vector<std::uint32_t> item_of(owner_.size());
    std::iota(item_of.begin(), item_of.end(), 0);
    // Where all are indifferent, they would fight long over the few items that all of them list.
    if (std::ranges::all_of(item_of, [&](auto bidder) { return is_indifferent(bidder); }))
      return item_of;
    std::int64_t step = precision;
    while (step * kRefinement * kFirstStepShare < range_) step *= kRefinement;
    for (; step >= precision; step /= kRefinement) run_phase(step);
    for (std::uint32_t item = 0; item < owner_.size(); ++item) item_of[owner_[item]] = item;
    return item_of;
  }

 private:
  static constexpr std::int64_t kRefinement = 6;
  static constexpr std::int64_t kFirstStepShare = 16;

  struct Offer {
    std::uint32_t item;
    std::int32_t worth;
  };

  [[nodiscard]] bool is_indifferent(std::uint32_t bidder) const {
    const Offer* first = &offers_[first_offer_[bidder]];
    return std::all_of(first, offers_.data() + first_offer_[bidder + 1],
                       [&](Offer offer) { return offer.worth == first->worth; });
  }

  /// A bidder takes its best item, and raises the price until the second best is as good, and by a
  /// step more. Whoever had the item bids next round.
  void run_phase(std::int64_t step) {
    std::ranges::fill(owner_, kNone);
    std::vector<std::uint32_t> waiting(owner_.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    while (!waiting.empty()) {
      std::size_t outbid = 0;
      for (const std::uint32_t bidder : waiting) {
        std::int64_t best = std::numeric_limits<std::int64_t>::min();
        std::int64_t second = best;
        std::uint32_t item = kNone;
        for (std::size_t at = first_offer_[bidder]; at < first_offer_[bidder + 1]; ++at) {
          const std::int64_t profit = offers_[at].worth - prices_[offers_[at].item];
          second = std::max(second, std::min(best, profit));
          item = profit > best ? offers_[at].item : item;
          best = std::max(best, profit);
        }
        prices_[item] += best - std::max(second, best - range_) + step;
        waiting[outbid] = std::exchange(owner_[item], bidder);
        outbid += waiting[outbid] != kNone ? 1 : 0;
      }
      waiting.resize(outbid);
    }
  }

  std::vector<std::uint32_t> first_offer_;  // of each bidder
  std::vector<Offer> offers_;
  std::vector<std::int64_t> prices_;
  std::vector<std::uint32_t> owner_;
  std::int64_t range_ = 0;
};

}  // namespace

std::vector<std::uint32_t> auction(std::size_t size, std::span<const Bid> bids,
                                   std::int64_t precision) {
  return Auction(size, bids).run(precision);
}

}  // namespace divgroup
