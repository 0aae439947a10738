#include "tests/support/backends.hpp"

#include "backend/reference/reference_backend.hpp"
#include "divgroup/error.hpp"

namespace divgroup::test {
namespace {

std::vector<BackendCase> all_backends() {
  std::vector<BackendCase> backends;
  backends.push_back({"reference", [](const Tuning&) { return make_reference_backend(); }});
  return backends;
}

}  // namespace

void EveryBackend::SetUp() {
  try {
    backend();
  } catch (const DeviceError& error) {
    GTEST_SKIP() << error.what();
  }
}

INSTANTIATE_TEST_SUITE_P(, EveryBackend, testing::ValuesIn(all_backends()),
                         testing::PrintToStringParamName());

}  // namespace divgroup::test
