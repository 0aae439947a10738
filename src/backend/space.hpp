#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/points.hpp"
#include "backend/ruler.hpp"
#include "divgroup/distance.hpp"

namespace divgroup {

/// Vectors under a metric: the points that a back end orders, and the distances of their gaps.
class Space {
 public:
  /// The vectors must outlive this.
  Space(const Vectors& vectors, Metric metric);

  /// So must the matrix and its measures.
  Space(const DeviceMatrix& matrix, const MeasuredRows& measured, Metric metric);

  /// Of rows on other machines. The detail must outlive this.
  Space(std::span<const double> lengths, const Vectors::Detail& detail, std::size_t dimensions,
        Metric metric);

  /// Whether the host can read the points.
  [[nodiscard]] bool is_here() const { return is_here_; }

  /// The rows, with a vector or without.
  [[nodiscard]] std::size_t rows() const { return all_rows_; }
  [[nodiscard]] std::size_t dimensions() const { return dimensions_; }
  [[nodiscard]] const Vectors::Detail& detail() const { return *detail_; }

  [[nodiscard]] Points points() const {
    return {directions_, stride_, rows_, factors_, on_device_, centred_};
  }

  /// The position of a row among the points, or kNoWord if it has no vector.
  [[nodiscard]] std::uint32_t position_of(std::size_t row) const;

  [[nodiscard]] const Ruler& ruler() const { return ruler_; }
  [[nodiscard]] double distance(Gap gap) const { return ruler_.distance(gap); }

  /// The greatest gap whose distance is at most `radius`, which is 0 or more.
  [[nodiscard]] Gap gap_within(double radius) const;

  [[nodiscard]] double euclidean_error() const { return ruler_.error(dimensions_, detail_->whole); }

 private:
  Directions directions_;
  bool is_here_ = false;
  const DeviceMatrix* on_device_ = nullptr;
  std::size_t all_rows_;
  std::size_t dimensions_;
  std::size_t stride_;
  Ruler ruler_;
  const Vectors::Detail* detail_;
  bool centred_;
  std::vector<std::uint32_t> rows_;
  std::vector<double> factors_;
};

}  // namespace divgroup
