#pragma once

#include <cstdint>

#include "support/host_device.hpp"
#include "support/logarithm.hpp"

// What each operation of the entropy search gains. Every back end calls these functions.
//
// With N tokens in all, a group of load L adds L ln(N/L) to N times the entropy in nats, and gains
// are in that unit. A word's *rest* is the load of its group without it.
namespace divgroup {

inline constexpr std::uint32_t kNone = 0xffffffff;

/// What a word can displace from a group: a member of this count or, with count 0, nothing. So a
/// move is an exchange, and an add is a swap, with the group's partner of count 0.
struct Partner {
  std::uint64_t count = 0;
  std::uint64_t rest = 0;
  std::uint32_t group = 0;
};

/// A removal that gains. Only a group with more than 1/e of the tokens has one, so at most two do.
struct Removal {
  double gain = 0;
  std::uint32_t group = kNone;
};

struct ScanRules {
  std::uint64_t total = 0;  ///< N, unassigned words included.
  bool may_remove = false;  ///< Whether a word may nominate leaving its group.
  Removal best_removal;     ///< Of all words.
  Removal second_removal;   ///< The best outside the group of the first.
};

/// A word's best operation. With no gain there is none; with a gain and no partner, a removal.
struct Nomination {
  double gain = 0;
  std::uint32_t partner = kNone;

  bool operator==(const Nomination&) const = default;
};

/// The greater gain wins, then the lowest partner. A nomination that does not gain never wins.
DIVGROUP_HOST_DEVICE inline bool better(const Nomination& a, const Nomination& b) {
  return a.gain > b.gain || (a.gain == b.gain && a.gain > 0 && a.partner < b.partner);
}

inline double gain_in_bits(double gain, std::uint64_t total) {
  return gain / (static_cast<double>(total) * kLn2);
}

/// The gain when one group's load goes from `before` to `after`. Its error is below
/// 2^-45 * |after - before|.
DIVGROUP_HOST_DEVICE inline double load_change_gain(std::uint64_t before, std::uint64_t after,
                                                    std::uint64_t total) {
  if (before == after) return 0;
  const auto low = static_cast<double>(before < after ? before : after);
  const auto high = static_cast<double>(before < after ? after : before);
  double rise = (high - low) * log_growth(high, static_cast<double>(total) - high);
  if (low > 0) rise -= low * log_growth(low, high - low);
  return before < after ? rise : -rise;
}

/// The gain when a word of this count and rest leaves its group.
DIVGROUP_HOST_DEVICE inline double remove_gain(std::uint64_t count, std::uint64_t rest,
                                               std::uint64_t total) {
  return load_change_gain(rest + count, rest, total);
}

/// The best removal outside `group`, which an add to `group` can be paired with to make a swap.
DIVGROUP_HOST_DEVICE inline Removal removal_outside(std::uint32_t group, const ScanRules& rules) {
  return rules.best_removal.group == group ? rules.second_removal : rules.best_removal;
}

/// The gain when an unassigned word takes the partner's place. Displacing nothing is an add, or a
/// swap with a word of another group if removing that word gains too.
DIVGROUP_HOST_DEVICE inline double place_gain(std::uint64_t count, const Partner& partner,
                                              const ScanRules& rules) {
  const double gain =
      load_change_gain(partner.rest + partner.count, partner.rest + count, rules.total);
  return partner.count == 0 ? gain + removal_outside(partner.group, rules).gain : gain;
}

/// Whether a word gains by trading groups with a partner: the partner has both a lower count and a
/// lower rest. By concavity a trade gains only then, or when both are higher, and in that case the
/// partner's own word nominates it. Two members of one group never qualify.
DIVGROUP_HOST_DEVICE inline bool trade_gains(std::uint64_t count, std::uint64_t rest,
                                             std::uint64_t partner_count,
                                             std::uint64_t partner_rest) {
  return partner_count < count && partner_rest < rest;
}

/// The gain of a move or an exchange, or 0 unless trade_gains().
///
/// The gain is the integral of 1/(x + y) over x between the counts and y between the rests. So it
/// grows as either of the partner's numbers falls, by at least 1/N of itself for each token. Its
/// three terms cancel to no less than a third of their sum, so the relative error is below 2^-47.
DIVGROUP_HOST_DEVICE inline double trade_gain(std::uint64_t count, std::uint64_t rest,
                                              std::uint64_t partner_count,
                                              std::uint64_t partner_rest) {
  if (!trade_gains(count, rest, partner_count, partner_rest)) return 0;
  const auto light = static_cast<double>(partner_count + partner_rest);
  const auto p = static_cast<double>(count - partner_count);
  const auto q = static_cast<double>(rest - partner_rest);
  const double gain = p * log_growth(light + p, q) + q * log_growth(light + q, p);
  return light > 0 ? gain - light * log_growth(light * (light + p + q), p * q) : gain;
}

/// A difference of more tokens than this outweighs the rounding errors above, so the operation that
/// is truly better also computes as better. It is 0 for totals below 2^40.
DIVGROUP_HOST_DEVICE inline std::uint64_t rounding_slack(std::uint64_t total) {
  return total >> 40;
}

}  // namespace divgroup
