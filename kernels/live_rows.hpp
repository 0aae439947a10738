#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/backend.hpp"
#include "backend/similarity_bound.hpp"
#include "kernels/gpu.hpp"
#include "kernels/round.hpp"
#include "kernels/slot_sorter.hpp"

namespace divgroup::gpu {

/// All that farthest-first keeps on the device for each row.
class LiveRows {
 public:
  LiveRows(Gpu& gpu, const UnitRows& rows);

  [[nodiscard]] const Slots& slots() const { return slots_; }
  [[nodiscard]] double centre_squared() const { return coding_.centre_squared; }

  /// The slots from the farthest to the nearest, as a batch that has no size or work space yet.
  Batch sort() { return sorter_.sort(slots_); }

  /// Frees the slots of picked rows, if there are enough of them to repay the work.
  void drop_picked(std::size_t unpicked);

 private:
  Gpu& gpu_;
  DeviceArray<std::int32_t> rows_;
  DeviceArray<double> centre_;
  DeviceArray<std::uint32_t> positions_;
  DeviceArray<std::int64_t> nearest_;
  DeviceArray<RowBound> bounds_;
  DeviceArray<std::int8_t> codes_;
  SlotSorter sorter_;
  Slots slots_;
  Coding coding_;
};

}  // namespace divgroup::gpu
