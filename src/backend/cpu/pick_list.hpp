#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backend/cpu/coded_points.hpp"
#include "backend/cpu/list_layout.hpp"

namespace divgroup::cpu {

/// The picks in panels, for waiting rows to catch up with. The rows are multiplied where they lie,
/// so one that stops or starts costs no copying.
class PickList {
 public:
  /// It keeps room for `picks`, and grows if more come.
  PickList(const CodedPoints& points, std::size_t picks, const Tuning& tuning, ThreadTeam& team,
           const Pulse& pulse);
  ~PickList();

  /// Multiplier::list_picks.
  void add(std::span<const Pick> picks);

  void clear() {
    layout_ = {};
    lift_ = Lift(points_);
    lowest_.reset();
  }

  /// Multiplier::catch_up.
  std::uint64_t catch_up(std::span<const std::uint32_t> rows, const Horizon& horizon,
                         Standings& standings);

 private:
  class Block;
  struct Slot {
    Pick pick;
    Coded coded;  ///< Before it is lifted.
  };

  void pack(std::size_t panel, std::span<const Pick> picks);
  void meet_lowest(Pick lowest, std::span<const std::uint32_t> rows, Standings& standings) const;

  [[nodiscard]] Coded lifted(std::size_t slot) const {
    return lift_.of_pick(slots_[slot].pick.position, slots_[slot].coded);
  }

  const CodedPoints& points_;
  Tuning tuning_;
  ThreadTeam& team_;
  const Pulse& pulse_;
  BallPanels panels_;
  std::vector<Slot> slots_;
  ListLayout layout_;
  Lift lift_;
  std::optional<Pick> lowest_;                  // in a noisy frame, the last pick that set the lift
  std::vector<std::unique_ptr<Block>> blocks_;  // for each thread
};

}  // namespace divgroup::cpu
