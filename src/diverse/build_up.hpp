#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "diverse/group_sums.hpp"
#include "diverse/layers.hpp"
#include "diverse/vacancies.hpp"

namespace divgroup {

/// Takes all words of the bands out of their groups, and refills the places a layer at a time, each
/// word cancelling what its group has gathered so far. This reaches what no single trade can.
///
/// A layer is a cluster of similar words, so every group that it reaches gets about the same from
/// it, and that much is known beforehand. What is left to cancel is then smallest, and it is the
/// last layers that decide the result, so the large and tight ones come last.
std::vector<std::uint32_t> build_up(std::span<const std::span<std::uint32_t>> bands,
                                    std::vector<std::uint32_t> group_of, const Vectors& vectors,
                                    const GroupSums& sums, LayerDealer& dealer,
                                    VacancyFiller& filler);

}  // namespace divgroup
