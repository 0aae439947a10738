#include "diverse/group_sums.hpp"

#include <algorithm>
#include <functional>

namespace divgroup {

GroupSums::GroupSums(const Vectors& vectors, std::span<const std::uint32_t> group_of,
                     std::size_t groups)
    : vectors_(&vectors), sums_(groups * vectors.dimensions()), sizes_(groups) {
  for (std::size_t word = 0; word < group_of.size(); ++word) {
    if (vectors.is_missing(word)) continue;
    std::int64_t* sum = &sums_[group_of[word] * vectors.dimensions()];
    std::ranges::transform(vectors.direction(word), this->sum(group_of[word]), sum, std::plus<>());
    ++sizes_[group_of[word]];
  }
}

double GroupSums::replacement_gain(std::uint32_t group, std::uint32_t leaving,
                                   std::uint32_t coming) const {
  const std::span<const std::int32_t> out = vectors_->direction(leaving);
  const std::span<const std::int32_t> in = vectors_->direction(coming);
  const std::span<const std::int64_t> all = sum(group);
  __int128_t cosines_lost = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    cosines_lost += static_cast<__int128_t>(all[i] - out[i]) * (std::int64_t{out[i]} - in[i]);
  }
  return static_cast<double>(cosines_lost) * 0x1p-60 * pair_weight(group);
}

void GroupSums::replace(std::uint32_t group, std::uint32_t leaving, std::uint32_t coming) {
  const std::span<const std::int32_t> out = vectors_->direction(leaving);
  const std::span<const std::int32_t> in = vectors_->direction(coming);
  std::int64_t* all = &sums_[group * out.size()];
  for (std::size_t i = 0; i < out.size(); ++i) all[i] += std::int64_t{in[i]} - out[i];
}

}  // namespace divgroup
