#include "grouping/diverse/group_sums.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "backend/sum_rows.hpp"
#include "grouping/diverse/group_distance.hpp"
#include "support/prefetch.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kSumsPerTask = 128;

}  // namespace

GroupSums::GroupSums(const Vectors& vectors, std::span<const std::uint32_t> group_of,
                     std::size_t groups, Workers& workers)
    : vectors_(vectors),
      workers_(workers),
      sums_(groups * vectors.stride()),
      sizes_(groups),
      view_{.words = directions_of(vectors),
            .sums = sums_.data(),
            .word_count = vectors.size(),
            .groups = groups,
            .stride = vectors.stride()} {
  for (std::size_t word = 0; word < group_of.size(); ++word)
    sizes_[group_of[word]] += vectors.is_missing(word) ? 0 : 1;
  recount(group_of);
}

void GroupSums::recount(std::span<const std::uint32_t> group_of) {
  std::vector<std::uint32_t> starts(sizes_.size());
  std::inclusive_scan(sizes_.begin(), sizes_.end(), starts.begin());
  std::vector<std::uint32_t> members(starts.back() + kRowsAhead);
  for (auto word = static_cast<std::uint32_t>(group_of.size()); word-- > 0;) {
    if (!vectors_.is_missing(word)) members[--starts[group_of[word]]] = word;
  }
  const std::size_t stride = view_.stride;
  const std::size_t piece = 1 + 8 * kSumsPerTask * sizes_.size() / members.size();
  workers_.run(sizes_.size(), piece, [&](std::size_t begin, std::size_t end) {
    std::fill_n(&sums_[begin * stride], (end - begin) * stride, 0);
    cpu::SumRows rows(workers_.kernels, view_);
    for (std::size_t group = begin; group < end; ++group) {
      for (std::size_t at = starts[group]; at < starts[group] + sizes_[group]; ++at) {
        view_.prefetch(members[at + kRowsAhead]);
        workers_.kernels.diverse.add(rows.read(members[at]), stride, &sums_[group * stride]);
      }
    }
  });
  forget_sums();
}

void GroupSums::set_stand_ins(LargeVector<std::int32_t> rows) {
  stand_ins_ = std::move(rows);
  view_.stand_ins = stand_ins_.data();
  view_.stand_in_count = stand_ins_.size() / view_.stride;
  forget_sums();
}

void GroupSums::forget_sums() {
  kept_ = std::min(kept_, ShortlistTask::Kept::kWords);
  untold_.clear();
}

template <class Visit>
void GroupSums::for_each(std::span<const Replacement> changes, const Visit& visit) const {
  workers_.run(changes.size(), kSumsPerTask, [&](std::size_t begin, std::size_t end) {
    cpu::SumRows rows(workers_.kernels, view_);
    for (std::size_t at = begin; at < end; ++at) {
      const Replacement& ahead = changes[std::min(at + kRowsAhead, end - 1)];
      view_.prefetch(ahead.leaving);
      view_.prefetch(ahead.coming);
      prefetch_row(view_.sum(ahead.group), view_.stride);
      const std::int32_t* leaving = rows.read(changes[at].leaving);  // in a cycle, the last to come
      visit(at, changes[at].group, leaving, rows.read(changes[at].coming));
    }
  });
}

std::vector<double> GroupSums::gains(std::span<const Replacement> changes) const {
  std::vector<double> gains(changes.size());
  for_each(changes, [&](std::size_t at, std::uint32_t group, auto leaving, auto coming) {
    gains[at] =
        workers_.kernels.diverse.cosines_lost(leaving, coming, view_.sum(group), view_.stride) *
        0x1p-60 * pair_weight(group);
  });
  return gains;
}

void GroupSums::replace(std::span<const Replacement> changes) {
  for_each(changes, [&](std::size_t, std::uint32_t group, auto leaving, auto coming) {
    workers_.kernels.diverse.replace(leaving, coming, view_.stride, &sums_[group * view_.stride]);
  });
  if (untold_.size() > 2 * view_.groups) forget_sums();  // the sums are quicker to send
  if (kept_ == ShortlistTask::Kept::kAllButReplaced)
    untold_.insert(untold_.end(), changes.begin(), changes.end());
}

std::optional<double> GroupSums::mean_distance() const {
  std::vector<std::optional<double>> distances(sizes_.size());
  workers_.run(sizes_.size(), 8 * kSumsPerTask, [&](std::size_t begin, std::size_t end) {
    for (std::size_t group = begin; group < end; ++group)
      distances[group] = group_distance({view_.sum(group), view_.stride}, sizes_[group]);
  });
  return mean_of_known(distances);
}

void GroupSums::shortlist(Backend& keeper, const Wave& wave, std::span<Listing> listings) {
  keeper.shortlist({view_, wave, kept_, untold_}, listings, workers_.team);
  kept_ = ShortlistTask::Kept::kAllButReplaced;
  untold_.clear();
}

}  // namespace divgroup
