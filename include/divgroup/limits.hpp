#pragma once

#include <cstddef>
#include <cstdint>

/// Input past one of these limits is refused with an InputError, before memory is taken for it.
namespace divgroup::limits {

inline constexpr std::size_t kWordBytes = std::size_t{1} << 20;

/// Word and group ids stay below this, so they fit a signed 32-bit integer.
inline constexpr std::size_t kWords = 1'000'000'000;

/// A dot product of 8-bit vectors this wide still fits 32 bits.
inline constexpr std::size_t kDimensions = 65'536;

/// The columns of a table times the groups. Each takes nine bytes.
inline constexpr std::size_t kLoads = std::size_t{1} << 30;

/// The groups of one word.
inline constexpr std::size_t kPerWord = 1024;

/// The sum of all counts. Every load up to here is exact as a double.
inline constexpr std::uint64_t kTotalCount = std::uint64_t{1} << 53;

}  // namespace divgroup::limits
