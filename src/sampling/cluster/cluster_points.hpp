#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "backend/order_engine.hpp"
#include "sampling/cluster/link.hpp"
#include "sampling/cluster/placed_rows.hpp"
#include "sampling/farthest_first/field.hpp"

namespace divgroup {

/// The points of a cluster's matrix, as the client knows them.
struct ClusterPoints {
  ClusterLink& link;
  RowFormat format;
  std::span<const std::uint32_t> rows;  ///< Of each position.
  Split split;                          ///< Of the positions.

  [[nodiscard]] std::string fetch(std::span<const std::uint32_t> positions) const {
    std::vector<std::uint32_t> wanted(positions.begin(), positions.end());
    for (std::uint32_t& one : wanted) one = rows[one];
    return link.fetch(wanted);
  }

  /// What WorkerState reads first of a job in which each point meets about so many others.
  void write_format(Letter& letter, double met) const {
    format.write(letter.all);
    letter.all.put(met * static_cast<double>(format.columns));
  }

  /// Reads a worker's value for each of its points.
  template <class T>
  ClusterLink::Read reader_into(std::vector<T>& values) const {
    values.resize(rows.size());
    return [this, &values](std::size_t worker, MessageReader& answer) {
      split.for_each_run(worker, std::span(values),
                         [&](std::span<T> run) { answer.get_each(run); });
    };
  }
};

/// Each begins a job. `host` does the client's share. All the arguments must outlive the result.
std::unique_ptr<Field> make_cluster_field(const ClusterPoints& points, const OrderPlan& plan,
                                          Backend& host, ThreadTeam& team, const Pulse& pulse);
std::unique_ptr<NeighbourFinder> make_cluster_finder(const ClusterPoints& points,
                                                     Precision precision, const Pulse& pulse);

}  // namespace divgroup
