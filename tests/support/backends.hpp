#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "backend/backend.hpp"

namespace divgroup::test {

/// One way to run the heavy steps. `make` throws DeviceError if this machine cannot.
struct BackendCase {
  std::string name;
  std::function<std::unique_ptr<Backend>(const Tuning&)> make;

  friend std::ostream& operator<<(std::ostream& out, const BackendCase& backend) {
    return out << backend.name;
  }
};

/// The suite that every back end must pass. A back end that cannot run here is skipped, saying why.
class EveryBackend : public testing::TestWithParam<BackendCase> {
 protected:
  void SetUp() override;
  static std::unique_ptr<Backend> backend(const Tuning& tuning = {}) {
    return GetParam().make(tuning);
  }
};

inline void ignore_tick(std::uint64_t /*done*/, std::uint64_t /*total*/) {}

}  // namespace divgroup::test
