#include "divgroup/amount.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <type_traits>

#include "divgroup/error.hpp"

namespace divgroup::test {
namespace {

static_assert(std::is_convertible_v<int, Amount> && !std::is_constructible_v<Amount, double>);

TEST(Amount, AShareIsRoundedUpAsDecimalsAre) {
  for (const std::size_t rows : {0U, 1U, 100U, 999U, 20'000U, 2'000'000'000U}) {
    for (std::size_t parts = 0; parts <= 10'000; ++parts) {
      const auto share = static_cast<double>(parts);
      const std::size_t expected = (parts * rows + 9'999) / 10'000;
      ASSERT_EQ(Amount(Share{share / 10'000}).of(rows), expected) << parts;
      ASSERT_EQ(Amount(Share{share / 100 / 100}).of(rows), expected) << parts;
    }
  }
  EXPECT_EQ(Amount(Share{1 - 0.95}).of(100), 5);
  EXPECT_EQ(Amount(Share{1e-300}).of(100), 1);
}

TEST(Amount, ANumberStaysAndAShareHasBounds) {
  EXPECT_EQ(Amount(7).of(3), 7);
  for (const double share : {-0.1, 1.01, std::nan("")})
    EXPECT_THROW(static_cast<void>(Amount(Share{share}).of(3)), OptionError);
}

}  // namespace
}  // namespace divgroup::test
