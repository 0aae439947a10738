#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "divgroup/cluster.hpp"

namespace divgroup {

/// Where a worker keeps a row or a point.
struct Home {
  std::uint32_t worker = 0;
  std::uint32_t local = 0;
};

/// How a list is shared out among workers. Each keeps its part in order, so ties fall alike there.
class Split {
 public:
  explicit Split(std::span<const ClusterMatrix::Chunk> chunks) {
    for (const auto& [rows, worker] : chunks) {
      runs_of_.resize(std::max(runs_of_.size(), worker + 1));
      if (rows == 0) continue;
      runs_.push_back(
          {static_cast<std::uint32_t>(size()),
           static_cast<std::uint32_t>(rows),
           {static_cast<std::uint32_t>(worker), static_cast<std::uint32_t>(size(worker))}});
      runs_of_[worker].push_back(runs_.back());
    }
  }

  [[nodiscard]] std::size_t workers() const { return runs_of_.size(); }
  [[nodiscard]] std::size_t size() const {
    return runs_.empty() ? 0 : runs_.back().first + runs_.back().size;
  }
  [[nodiscard]] std::size_t size(std::size_t worker) const {
    const std::vector<Run>& runs = runs_of_[worker];
    return runs.empty() ? 0 : runs.back().home.local + runs.back().size;
  }

  /// The workers that have any.
  [[nodiscard]] std::vector<std::size_t> holders() const {
    std::vector<std::size_t> found;
    for (std::size_t worker = 0; worker < workers(); ++worker) {
      if (size(worker) > 0) found.push_back(worker);
    }
    return found;
  }

  [[nodiscard]] Home home_of(std::uint32_t index) const {
    const Run& run = *(std::ranges::upper_bound(runs_, index, {}, &Run::first) - 1);
    return {run.home.worker, run.home.local + (index - run.first)};
  }

  [[nodiscard]] std::uint32_t index_of(std::size_t worker, std::uint32_t local) const {
    const auto local_of = [](const Run& run) { return run.home.local; };
    const Run& run = *(std::ranges::upper_bound(runs_of_[worker], local, {}, local_of) - 1);
    return run.first + (local - run.home.local);
  }

  /// Some indices, by worker: their local numbers, and their places in the list.
  struct Routed {
    std::vector<std::uint32_t> locals;
    std::vector<std::uint32_t> places;
  };
  [[nodiscard]] std::vector<Routed> route(std::span<const std::uint32_t> indices) const {
    std::vector<Routed> routed(workers());
    for (std::uint32_t place = 0; place < indices.size(); ++place) {
      const Home home = home_of(indices[place]);
      routed[home.worker].locals.push_back(home.local);
      routed[home.worker].places.push_back(place);
    }
    return routed;
  }

  /// Calls `use(span)` with each run of `values` that is a worker's, in order.
  template <class T, class Use>
  void for_each_run(std::size_t worker, std::span<T> values, const Use& use) const {
    for (const Run& run : runs_of_[worker]) use(values.subspan(run.first, run.size));
  }

 private:
  struct Run {
    std::uint32_t first;
    std::uint32_t size;
    Home home;
  };

  std::vector<Run> runs_;
  std::vector<std::vector<Run>> runs_of_;
};

}  // namespace divgroup
