#pragma once

#include <concepts>
#include <cstddef>
#include <optional>

#include "divgroup/export.hpp"

namespace divgroup {

/// A part of all the rows, from 0 to 1.
struct Share {
  double fraction = 0;

  bool operator==(const Share&) const = default;
};

/// How many rows to pick: a number, as in `.limit = 100`, or a share, as in `.limit = Share{0.05}`.
class DIVGROUP_API Amount {
 public:
  constexpr Amount(std::size_t count = 0) : count_(count) {}
  constexpr Amount(Share share) : share_(share) {}

  /// It would be cut to a whole number; write Share{0.05}.
  Amount(std::floating_point auto) = delete;

  /// The number, even if it is more than `rows`. A share is rounded up, so only one of 0 gives 0.
  /// Throws OptionError for a share outside 0 to 1.
  [[nodiscard]] std::size_t of(std::size_t rows) const;

  bool operator==(const Amount&) const = default;

 private:
  std::size_t count_ = 0;
  std::optional<Share> share_;
};

}  // namespace divgroup
