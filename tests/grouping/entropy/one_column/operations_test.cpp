#include <gtest/gtest.h>

#include <cmath>

#include "backend/entropy_gain.hpp"
#include "divgroup/entropy.hpp"
#include "grouping/entropy/one_column/search.hpp"
#include "tests/grouping/entropy/one_column/plain_entropy.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/generators.hpp"

namespace divgroup::test {
namespace {

/// From 1 to 2^bits, with all magnitudes equally likely.
std::uint64_t any_size(Random& random, unsigned bits) {
  return 1 + random.below(std::uint64_t{1} << random.below(bits + 1));
}

TEST(Logarithm, IsWithinFourUlp) {
  Random random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    const auto base = static_cast<double>(any_size(random, 52));
    const auto extra = static_cast<double>(any_size(random, 52));
    const long double growth = std::log1p(static_cast<long double>(extra) / base);
    ASSERT_LE(std::abs(log_growth(base, extra) - growth), 0x1p-50 * growth) << base << " " << extra;
    const double x = base / extra;
    const long double logarithm = std::log(static_cast<long double>(x));
    ASSERT_LE(std::abs(natural_log(x) - logarithm), 0x1p-50 * std::abs(logarithm)) << x;
  }
}

// The fast scans skip pairs on the strength of these two bounds.
TEST(Gains, StayWithinTheirStatedErrors) {
  Random random(2);
  for (int trial = 0; trial < 20000; ++trial) {
    const std::uint64_t light = any_size(random, 50);
    const std::uint64_t p = any_size(random, 50);
    const std::uint64_t q = any_size(random, 50);
    const long double m = light;
    const long double rise = p * std::log1p(q / (m + p)) + q * std::log1p(p / (m + q));
    const long double trade = rise - m * std::log1p(p / m * (q / (m + p + q)));
    ASSERT_LE(std::abs(trade_gain(p, light + q, 0, light) - trade), 0x1p-47 * trade);

    const long double change = p * std::log1p(q / (m + p)) - m * std::log1p(p / m);
    ASSERT_LE(std::abs(load_change_gain(light, light + p, light + p + q) - change), 0x1p-45 * p);
  }
}

void expect_best(const std::optional<Operation>& operation, const CountList& counts,
                 const GroupList& group_of, std::size_t groups, bool assigned) {
  const auto best = static_cast<double>(best_plain_gain(counts, group_of, groups, assigned));
  ASSERT_NEAR(operation ? operation->gain_bits : 0, best, 1e-13);
  if (!operation) return;
  const bool alone = operation->other_word == kNoWord;
  EXPECT_EQ(operation->kind, assigned ? (alone ? OperationKind::kMove : OperationKind::kExchange)
                                      : (alone ? OperationKind::kAdd : OperationKind::kSwap));
  const long double recomputed =
      plain_gain(counts, group_of, groups, operation->word, operation->group,
                 alone ? operation->word : operation->other_word, group_of[operation->word]);
  EXPECT_NEAR(static_cast<double>(recomputed), operation->gain_bits, 1e-13);
}

TEST_P(EveryBackend, BestOperationsEqualAFullRecomputation) {
  const auto tested = backend();
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::size_t groups = 1 + random.below(4);
    const auto counts = random_counts(random, 2 + random.below(8), kCountShapes[seed % 5]);
    const auto group_of = random_groups(random, counts.size(), groups, 25);
    const ScanResult result = best_operations(counts, group_of, groups, *tested, ignore_tick);
    expect_best(result.best_move_or_exchange, counts, group_of, groups, true);
    expect_best(result.best_add_or_swap, counts, group_of, groups, false);
  }
}

TEST(Gains, EveryDeltaEqualsAFullRecomputation) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::size_t groups = 1 + random.below(4);
    const auto counts = random_counts(random, 2 + random.below(8), kCountShapes[seed % 5]);
    const auto group_of = random_groups(random, counts.size(), groups, 25);
    const PartnerTable table = partner_table(counts, group_of, groups);
    const ScanInput input = table.scan_input(true);
    if (input.rules.total == 0) continue;
    const auto expect_gain = [&](double gain, long double recomputed) {
      EXPECT_NEAR(gain_in_bits(gain, input.rules.total), static_cast<double>(recomputed), 1e-13);
    };
    for (std::uint32_t word = 0; word < counts.size(); ++word) {
      const bool assigned = group_of[word] != kNoGroup;
      const std::uint64_t rest = assigned ? input.partners[input.partner_of[word]].rest : 0;
      if (assigned && counts[word] > 0) {
        expect_gain(remove_gain(counts[word], rest, input.rules.total),
                    plain_gain(counts, group_of, groups, word, kNoGroup, word, kNoGroup));
      }
      for (std::uint32_t index = 0; index < input.partners.size(); ++index) {
        const Partner& partner = input.partners[index];
        std::uint32_t other = partner.count > 0 ? table.words_of(index).front() : kNone;
        if (other == kNone && !assigned) other = table.word_to_remove_outside(partner.group);
        const long double recomputed = plain_gain(counts, group_of, groups, word, partner.group,
                                                  other == kNone ? word : other, group_of[word]);
        if (!assigned) {
          expect_gain(place_gain(counts[word], partner, input.rules), recomputed);
        } else if (partner.count < counts[word]) {
          expect_gain(trade_gain(counts[word], rest, partner.count, partner.rest),
                      std::max(recomputed, 0.0L));
        }
      }
    }
  }
}

}  // namespace
}  // namespace divgroup::test
