#pragma once

#include <optional>

#include "backend/backend.hpp"
#include "backend/space.hpp"

namespace divgroup {

class Unresolved : public InputError {
 public:
  Unresolved(const std::string& message, std::size_t row, double finest)
      : InputError(message), far_row(row), resolution(finest) {}

  std::size_t far_row;
  double resolution;
};

/// Throws Unresolved, naming the far row, if a Euclidean order went on to distances that its
/// whole-number coordinates blur. Copies do not count, nor do a few rows that are that near
/// another.
void check_resolution(const Space& space, const OrderTask& task, std::optional<double> radius,
                      const Order& order, Backend& backend);

}  // namespace divgroup
