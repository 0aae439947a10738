#include "tests/support/required.hpp"

#include <gtest/gtest.h>

#include <stdexcept>

// test_required.py runs this program with the variable set.
namespace divgroup::test {
namespace {

TEST(Required, IsWhatTheListNames) {
  EXPECT_FALSE(list_requires("", "gpu"));
  EXPECT_FALSE(list_requires("emulation,torch,transformers", "gpu"));
  EXPECT_TRUE(list_requires("emulation, gpu,", "gpu"));
  EXPECT_THROW(list_requires("gpu,cuda", "gpu"), std::invalid_argument);
}

}  // namespace
}  // namespace divgroup::test
