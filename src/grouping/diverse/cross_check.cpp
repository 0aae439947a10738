#include <fmt/format.h>

#include <algorithm>

#include "grouping/diverse/improve.hpp"
#include "support/random.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

/// Two layers, of random rows and sums.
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
  const ShortlistTask task = {{rows.data(), nullptr, sums.data(), words, 0, words, stride},
                              {entries, starts}};
  ThreadTeam team(1);
  return {compare(fmt::format("shortlist, {} x {}", words, stride), tested, baseline,
                  [&](Backend& backend) {
                    std::vector<Listing> listings(words);
                    backend.shortlist(task, listings, team);
                    return listings;
                  })};
}

}  // namespace divgroup
