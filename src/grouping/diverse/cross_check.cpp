#include <fmt/format.h>

#include <algorithm>

#include "grouping/diverse/improve.hpp"
#include "support/random.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

/// Two layers, of random sums and rows, which are held and then in place as float16.
std::vector<CheckResult> check_shortlists(Backend& tested, Backend& baseline, const CheckSize& size,
                                          const Execution& /*execution*/) {
  Random random(0);
  const auto words = static_cast<std::uint32_t>(std::min<std::size_t>(size.rows, 4095));
  const std::size_t stride = (size.dimensions + 3) / 4 * 4;
  std::vector<std::int32_t> rows(words * stride);
  std::vector<std::int64_t> sums(rows.size());
  for (std::int32_t& value : rows) value = static_cast<std::int32_t>(random.below(1 << 26));
  for (std::int64_t& value : sums) value = static_cast<std::int64_t>(random.below(1 << 28));
  std::vector<LayerEntry> entries(words);
  for (std::uint32_t word = 0; word < words; ++word) entries[word] = {word, word, word, 0.1F};
  const std::uint32_t starts[] = {0, 1 + words / 8, words};
  std::vector<std::uint16_t> halves(rows.size());
  for (std::uint16_t& bits : halves) bits = random.below(1 << 16) & 0xbfff;  // below 2 in size
  const Vectors in_place =
      Vectors::in_place(MatrixView{halves.data(), NumberType::kFloat16, words, stride,
                                   static_cast<std::ptrdiff_t>(stride)},
                        {.threads = 1});
  ThreadTeam team(1);
  return {compare(
      fmt::format("shortlist, {} x {}", words, stride), tested, baseline, [&](Backend& backend) {
        std::vector<std::vector<Listing>> listings;
        for (const Directions& directions :
             {Directions{stride, rows.data()}, directions_of(in_place)}) {
          const SumsView view = {directions, nullptr, sums.data(), words, 0, words, stride};
          backend.shortlist({view, {entries, starts}}, listings.emplace_back(words), team);
        }
        return listings;
      })};
}

}  // namespace divgroup
