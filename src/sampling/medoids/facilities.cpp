#include "sampling/medoids/facilities.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <utility>

#include "support/prefetch.hpp"
#include "support/rounding.hpp"

namespace divgroup {
namespace {

/// Each part of the rows has its own sums for every candidate.
constexpr std::size_t kMostParts = 8;

constexpr std::size_t kPicksInPulse = 1024;

}  // namespace

/// What taking out a pick would do.
struct Facilities::Trial {
  std::int64_t loss = 0;
  Ranked best_near = {0, kNone};  ///< Among the candidates whose gains would rise.
};

Facilities::Facilities(const MedoidContext& context, OfferLists lists, std::vector<double> weights,
                       std::size_t picked)
    : context_(context),
      lists_(std::move(lists)),
      weights_(std::move(weights)),
      picked_(weights_.size() + 1),
      gains_(weights_.size()),
      taken_(lists_.rows()),
      starts_(weights_.size() + 1) {
  const std::size_t end = weights_.size();
  std::fill_n(picked_.begin(), picked, 1);
  picked_[end] = 1;

  const std::size_t parts = std::min<std::size_t>(context.team.size(), kMostParts);
  const auto for_rows = [&](const auto& work) {
    const auto of_part = [&](std::size_t part) {
      const std::size_t last = taken_.size() * (part + 1) / parts;
      for (std::size_t row = taken_.size() * part / parts; row < last; ++row) work(part, row);
    };
    context.for_each(parts, of_part, 1);
  };
  std::vector gains(parts, gains_);
  std::vector next(parts, starts_);
  for_rows([&](std::size_t part, std::size_t row) {
    const CandidateOffer* offers = lists_.of(row);
    std::size_t taken = 0;
    while (picked_[offers[taken].candidate] == 0) ++taken;
    std::int64_t* own = gains[part].data();
    for (std::size_t place = 0; place < taken; ++place)
      own[offers[place].candidate] += offers[taken].cost - offers[place].cost;
    for (std::size_t* counts = next[part].data(); offers->candidate != end; ++offers)
      ++counts[offers->candidate];
    taken_[row] = static_cast<std::uint8_t>(taken);
  });
  std::size_t total = 0;
  for (std::size_t candidate = 0; candidate < end; ++candidate) {
    for (std::size_t part = 0; part < parts; ++part) {
      gains_[candidate] += gains[part][candidate];
      total += std::exchange(next[part][candidate], total);
    }
    starts_[candidate + 1] = total;
  }
  rows_.resize(total);
  places_.resize(total);
  for_rows([&](std::size_t part, std::size_t row) {
    const CandidateOffer* offers = lists_.of(row);
    std::size_t* own = next[part].data();
    std::uint32_t* rows = rows_.data();
    std::uint8_t* places = places_.data();
    for (std::size_t place = 0; offers[place].candidate != end; ++place) {
      const std::size_t at = own[offers[place].candidate]++;
      rows[at] = static_cast<std::uint32_t>(row);
      places[at] = static_cast<std::uint8_t>(place);
    }
  });
}

void Facilities::move(std::uint32_t row, std::size_t place) {
  const CandidateOffer* offers = lists_.of(row);
  const std::size_t old = std::exchange(taken_[row], static_cast<std::uint8_t>(place));
  const std::uint32_t before = offers[old].cost;
  const std::uint32_t after = offers[place].cost;
  std::int64_t* gains = gains_.data();
  for (const CandidateOffer offer : std::span(offers, std::max(old, place))) {
    gains[offer.candidate] +=
        std::int64_t{std::max(after, offer.cost)} - std::max(before, offer.cost);
  }
}

void Facilities::add(std::uint32_t candidate) {
  picked_[candidate] = 1;
  for (std::size_t at = starts_[candidate]; at < starts_[candidate + 1]; ++at) {
    if (places_[at] < taken_[rows_[at]]) prefetch_row(lists_.of(rows_[at]), taken_[rows_[at]]);
  }
  for (std::size_t at = starts_[candidate]; at < starts_[candidate + 1]; ++at) {
    if (places_[at] < taken_[rows_[at]]) move(rows_[at], places_[at]);
  }
}

void Facilities::remove(std::uint32_t pick) {
  picked_[pick] = 0;
  for (std::size_t at = starts_[pick]; at < starts_[pick + 1]; ++at) {
    std::size_t place = places_[at];
    if (place != taken_[rows_[at]]) continue;
    while (picked_[lists_.of(rows_[at])[place].candidate] == 0) ++place;
    move(rows_[at], place);
  }
}

std::vector<Facilities::Ranked> Facilities::heap_of_others() const {
  std::vector<Ranked> heap;
  for (std::uint32_t candidate = 0; candidate < weights_.size(); ++candidate) {
    if (picked_[candidate] == 0) heap.push_back(ranked(candidate));
  }
  std::ranges::make_heap(heap, std::less());
  return heap;
}

Facilities::Ranked Facilities::best_of(std::vector<Ranked>& heap) const {
  while (!heap.empty()) {
    const Ranked now = ranked(heap.front().candidate);
    const bool is_free = picked_[now.candidate] == 0;
    if (is_free && !(now < heap.front())) return now;
    std::ranges::pop_heap(heap, std::less());
    if (is_free) {
      heap.back() = now;
      std::ranges::push_heap(heap, std::less());
    } else {
      heap.pop_back();
    }
  }
  return {0, kNone};
}

std::vector<std::uint32_t> Facilities::add_greedily(std::size_t count) {
  std::vector<Ranked> heap = heap_of_others();
  std::vector<std::uint32_t> added;
  while (added.size() < count) {
    if (added.size() % kPicksInPulse == 0) context_.pulse();
    add(added.emplace_back(best_of(heap).candidate));
  }
  return added;
}

/// `extra` has a zero for each candidate, and is left so.
Facilities::Trial Facilities::try_without(std::uint32_t pick, std::vector<std::int64_t>& extra,
                                          std::vector<std::uint32_t>& touched) const {
  Trial trial;
  touched.clear();
  for (std::size_t at = starts_[pick]; at < starts_[pick + 1]; ++at) {
    if (places_[at] == taken_[rows_[at]]) prefetch_row(lists_.of(rows_[at]), places_[at] + 8);
  }
  for (std::size_t at = starts_[pick]; at < starts_[pick + 1]; ++at) {
    if (places_[at] != taken_[rows_[at]]) continue;
    const CandidateOffer* offers = lists_.of(rows_[at]);
    const std::uint32_t first = offers[places_[at]].cost;
    const CandidateOffer* second = offers + places_[at] + 1;
    while (picked_[second->candidate] == 0) ++second;
    if (second->cost == first) continue;
    trial.loss += second->cost - first;
    for (; offers->cost < second->cost; ++offers) {
      if (extra[offers->candidate] == 0) touched.push_back(offers->candidate);
      extra[offers->candidate] += second->cost - std::max(first, offers->cost);
    }
  }
  for (const std::uint32_t candidate : touched) {
    const std::int64_t gain = gains_[candidate] + std::exchange(extra[candidate], 0);
    if (candidate != pick) trial.best_near = std::max(trial.best_near, ranked(candidate, gain));
  }
  return trial;
}

std::uint64_t Facilities::swap_each() {
  // All threads try the picks as they stand. Those that may go then take their turns, the least
  // worth first, and are tried again.
  struct Room {
    std::vector<std::int64_t> extra;
    std::vector<std::uint32_t> touched;
  };
  std::vector<Room> rooms(context_.team.size());
  const auto try_on = [&](unsigned thread, std::uint32_t pick) {
    rooms[thread].extra.resize(weights_.size());
    return try_without(pick, rooms[thread].extra, rooms[thread].touched);
  };
  const std::vector<std::uint32_t> old = picks();
  std::vector<std::pair<Ranked, double>> turns(old.size());
  context_.team.run_ranges(old.size(), std::min<std::size_t>(divide_up(old.size(), 16), 256),
                           [&](std::size_t at, std::size_t end, unsigned thread) {
                             if (thread == 0) context_.pulse();
                             for (; at < end; ++at) {
                               const Trial trial = try_on(thread, old[at]);
                               turns[at] = {ranked(old[at], trial.loss), trial.best_near.worth};
                             }
                           });
  std::ranges::sort(turns, [](const auto& a, const auto& b) { return a.first < b.first; });

  std::vector<Ranked> heap = heap_of_others();
  std::uint64_t change = 0;
  std::size_t tried = 0;
  for (const auto& [pick, near] : turns) {
    const Ranked anywhere = best_of(heap);
    if (std::max(near, anywhere.worth) <= pick.worth) continue;
    if (++tried % kPicksInPulse == 0) context_.pulse();
    const Trial trial = try_on(0, pick.candidate);
    const Ranked best = std::max(trial.best_near, anywhere);
    if (best.worth <= ranked(pick.candidate, trial.loss).worth) continue;
    remove(pick.candidate);
    change += static_cast<std::uint64_t>(std::abs(gains_[best.candidate] - trial.loss));
    add(best.candidate);
  }
  return change;
}

std::vector<std::uint32_t> Facilities::picks() const {
  std::vector<std::uint32_t> picks;
  for (std::uint32_t candidate = 0; candidate < weights_.size(); ++candidate) {
    if (picked_[candidate] != 0) picks.push_back(candidate);
  }
  return picks;
}

std::uint64_t Facilities::cost() const {
  std::uint64_t sum = 0;
  for (std::size_t row = 0; row < taken_.size(); ++row) sum += lists_.of(row)[taken_[row]].cost;
  return sum;
}

}  // namespace divgroup
