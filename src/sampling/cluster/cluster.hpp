#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "backend/space.hpp"
#include "divgroup/cluster.hpp"
#include "divgroup/coverage.hpp"
#include "sampling/cluster/cluster_points.hpp"

namespace divgroup {

/// A cluster's matrix, measured under a metric. The jobs run as on one machine, with a back end
/// that hands each heavy step to the workers.
class MeasuredCluster {
 public:
  /// The matrix must outlive this. Its metric overrides that of any options.
  MeasuredCluster(const ClusterMatrix& matrix, Metric metric, const Execution& execution);

  /// The rows that are not points.
  [[nodiscard]] std::size_t missing() const { return space_.rows() - points_.rows.size(); }

  Coreset coreset(const OrderOptions& options);
  Medoids medoids(const MedoidsOptions& options);
  Cover cover(std::span<const std::uint32_t> picks);

  /// It fetches the picks, as many random rows, and the sample.
  Coverage coverage(std::span<const std::uint32_t> picks, const CoverageOptions& options);

 private:
  Execution execution_;
  ClusterLink link_;
  RowFormat format_;
  MeasuredRows measured_;
  Space space_;
  ClusterPoints points_;
};

}  // namespace divgroup
