#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace divgroup {

/// The ids below `groups` that no word has, rising.
std::vector<std::uint32_t> gaps_of(std::span<const std::uint32_t> group_of, std::size_t groups);

/// Numbers the groups without their gaps and back again, for searches that fill every group.
class WithoutGaps {
 public:
  /// Throws InputError unless the gaps are below `groups`.
  WithoutGaps(std::span<const std::uint32_t> gaps, std::size_t groups);

  [[nodiscard]] std::size_t groups() const { return id_of_.size(); }

  /// An id in a gap becomes kNoGroup, which stays.
  [[nodiscard]] std::vector<std::uint32_t> close(std::span<const std::uint32_t> group_of) const;

  [[nodiscard]] std::vector<std::uint32_t> reopen(std::vector<std::uint32_t> closed) const;

 private:
  std::vector<std::uint32_t> closed_of_;
  std::vector<std::uint32_t> id_of_;
};

}  // namespace divgroup
