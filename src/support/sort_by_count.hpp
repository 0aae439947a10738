#pragma once

#include <cstdint>
#include <span>
#include <vector>

// Stable sorts of indices, in linear time for counts like a language's, where most are small.
namespace divgroup {

std::vector<std::uint32_t> indices_by_rising_count(std::span<const std::uint64_t> counts);
std::vector<std::uint32_t> indices_by_falling_count(std::span<const std::uint64_t> counts);

}  // namespace divgroup
