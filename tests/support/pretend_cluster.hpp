#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "divgroup/cluster.hpp"
#include "sampling/cluster/worker.hpp"
#include "support/random.hpp"

namespace divgroup::test {

/// A matrix in random chunks, some empty, on workers in this process.
class PretendCluster {
 public:
  PretendCluster(Random& random, const MatrixView& view, std::size_t workers, std::size_t chunks,
                 WorkerState::ChooseDevice choose = {})
      : choose_(std::move(choose)), chunks_(workers), workers_(workers) {
    std::vector<std::size_t> cuts = {0, view.rows};
    while (cuts.size() <= chunks)
      cuts.push_back(random.below(4) == 0 ? cuts.back() : random.below(view.rows + 1));
    std::ranges::sort(cuts);
    for (std::size_t at = 0; at < chunks; ++at) {
      const auto [rows, worker] = matrix.chunks.emplace_back(
          ClusterMatrix::Chunk{cuts[at + 1] - cuts[at], random.below(workers)});
      chunks_[worker].push_back({rows_of(view, cuts[at], rows), "rows", cuts[at]});
    }
    matrix.columns = view.columns;
    matrix.type = view.type;
    matrix.exchange = [this](std::string_view to_all,
                             std::span<const ClusterMatrix::Request> requests) {
      std::vector<std::string> answers;
      bytes += to_all.size();
      for (const auto& [worker, to_this] : requests) {
        if (!workers_[worker] || (is_lost && is_lost(exchanges)))
          workers_[worker] = std::make_unique<WorkerState>(chunks_[worker], choose_);
        if (twice) workers_[worker]->answer(to_all, to_this, execution);
        answers.push_back(workers_[worker]->answer(to_all, to_this, execution));
        bytes += to_this.size() + answers.back().size();
      }
      ++exchanges;
      return answers;
    };
  }
  PretendCluster(const PretendCluster&) = delete;
  PretendCluster& operator=(const PretendCluster&) = delete;

  ClusterMatrix matrix;
  Execution execution = {.threads = 1};               ///< The workers'.
  std::function<bool(std::size_t exchange)> is_lost;  ///< Asked before each worker answers.
  bool twice = false;                                 ///< Whether every request is repeated.
  std::size_t exchanges = 0;
  std::size_t bytes = 0;

 private:
  WorkerState::ChooseDevice choose_;
  std::vector<std::vector<MatrixShard>> chunks_;
  std::vector<std::unique_ptr<WorkerState>> workers_;
};

inline MatrixView float_rows(const std::vector<float>& values, std::size_t columns) {
  return {values.data(), NumberType::kFloat32, values.size() / columns, columns,
          static_cast<std::ptrdiff_t>(columns)};
}

}  // namespace divgroup::test
