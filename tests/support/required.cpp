#include "tests/support/required.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <string>

namespace divgroup::test {
namespace {

std::string_view required_list() {
  const char* list = std::getenv("DIVGROUP_REQUIRE");
  return list != nullptr ? list : "";
}

class RequiredNamesAreKnown : public testing::Environment {
 public:
  void SetUp() override { ASSERT_NO_THROW(list_requires(required_list(), "gpu")); }
};

const auto* const kRequiredNamesCheck =
    testing::AddGlobalTestEnvironment(new RequiredNamesAreKnown);

}  // namespace

bool list_requires(std::string_view list, std::string_view name) {
  std::string spaced(list);
  std::ranges::replace(spaced, ',', ' ');
  std::istringstream names(spaced);
  bool found = false;
  for (std::string one; names >> one;) {
    if (one != "emulation" && one != "torch" && one != "transformers" && one != "browser" &&
        one != "gpu") {
      throw std::invalid_argument("DIVGROUP_REQUIRE has the unknown name '" + one +
                                  "'; choose from emulation, torch, transformers, browser, gpu");
    }
    found = found || one == name;
  }
  return found;
}

void report_missing(std::string_view name, std::string_view reason) {
  if (list_requires(required_list(), name)) {
    FAIL() << "DIVGROUP_REQUIRE names " << name << ", but " << reason;
  }
  GTEST_SKIP() << reason;
}

}  // namespace divgroup::test
