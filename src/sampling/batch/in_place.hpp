#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "backend/space.hpp"
#include "sampling/batch/item.hpp"
#include "sampling/direct/cloud_order.hpp"
#include "sampling/direct/lazy_order.hpp"

namespace divgroup {

/// Orders a batch's items where they lie, one after another, in one work space.
class InPlaceOrder {
 public:
  using Picks = std::optional<std::vector<std::uint32_t>>;

  /// `threads` share the rows of a large item.
  InPlaceOrder(const BatchTask& task, const cpu::Kernels& kernels, unsigned threads);

  /// What order_copy() gives for an item with rows. Nothing if that is quicker, must look more
  /// closely, or would refuse the item.
  Picks run(const BatchItem& item, const Tick& tick);

 private:
  Picks order_cloud(const BatchItem& item, const Tick& tick);
  std::optional<Ruler> measure_cloud(const BatchItem& item);

  Picks order_lazily(const BatchItem& item, const Tick& tick);
  bool is_zero(const BatchItem& item, std::uint32_t position);
  const std::int32_t* direction(const BatchItem& item, std::uint32_t position);
  const Space& euclidean_space(const BatchItem& item);
  Gap exact_gap(const BatchItem& item, std::uint32_t a, std::uint32_t b);

  const BatchTask& task_;
  const cpu::Kernels& kernels_;
  ThreadTeam team_;

  CloudOrder cloud_;
  LargeVector<CloudPoint> cloud_points_;
  LargeVector<std::array<double, 4>> cloud_values_;  // three coordinates and a length

  FloatRows floats_;
  LazyOrder lazy_;
  std::vector<const void*> starts_;
  std::vector<double> merits_;

  // The exact side, which is worked out only as far as a step needs it.
  std::vector<double> values_;          // of one row, padded
  std::vector<std::uint32_t> kept_at_;  // by position: where its direction is, or kNone
  LargeVector<std::int32_t> directions_;
  std::optional<Vectors> copy_;  // Euclidean coordinates depend on all the rows
  std::optional<Space> space_;
};

}  // namespace divgroup
