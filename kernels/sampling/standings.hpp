#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernels/sampling/screen.hpp"

namespace divgroup::gpu {

struct Candidate {
  Gap gap = 0;
  std::uint32_t position = 0;
  std::uint32_t owner = 0;
};

/// What the host reads of a step. The candidates and then their conflicts follow it in memory.
struct alignas(16) StepReport {
  Status status;
  Place horizon;
  Place cutoff;
  std::uint32_t woken = 0;            ///< Rows that were ahead of the horizon.
  std::uint32_t stale = 0;            ///< Those of them that had picks to meet.
  std::uint32_t found = 0;            ///< Those of them that are still ahead.
  std::uint32_t candidates = 0;       ///< Those of them that are reported.
  unsigned long long multiplied = 0;  ///< Pairs of a row and a listed pick, in all the steps.
};

/// Keeps the rows in line on the device. The host never learns how many rows woke until a step is
/// over, so each part of it is queued for a `room` of rows, and finds the true number there. Only
/// the functions that return a vector wait.
class DeviceStandings {
 public:
  /// Only allocates. A step reports at most `batch` candidates, and `conflicts` conflicts.
  DeviceStandings(Gpu& gpu, const PointsView& points, const Ranking& ranking, std::size_t batch,
                  std::size_t conflicts);
  DeviceStandings(const DeviceStandings&) = delete;
  DeviceStandings& operator=(const DeviceStandings&) = delete;
  ~DeviceStandings();

  /// Uploads the merits.
  void load(const Ranking& ranking);

  [[nodiscard]] StepReport* report() const {
    return reinterpret_cast<StepReport*>(reported_.data());
  }
  [[nodiscard]] Candidate* candidates() const { return reinterpret_cast<Candidate*>(report() + 1); }
  [[nodiscard]] Conflict* conflicts(std::size_t after) const {
    return reinterpret_cast<Conflict*>(candidates() + after);
  }

  void remove(std::span<const std::uint32_t> positions);

  /// Each of these chooses the woken rows.
  void wake(const HorizonSample& sample);
  void wake_beyond(Gap needed);
  void wake_these(std::span<const std::uint32_t> rows);

  /// They come by rising position, and last until the next are chosen.
  [[nodiscard]] const std::uint32_t* woken() const { return woken_.data(); }

  /// Returns `room` rows, of which the stale ones come first, by the panel where each must go on.
  /// For each `block_rows` of them it writes first_panels(). They count as having met the list.
  const std::uint32_t* line_up(std::size_t room, std::size_t listed, unsigned block_rows);
  [[nodiscard]] const std::uint32_t* first_panels() const { return first_panels_.data(); }
  void forget_picks() const { gpu_.clear(seen_.data(), seen_.size()); }

  /// Reports the foremost `most` of the woken rows, and writes them as `picks` too, with kNone for
  /// the position of any that are lacking. Returns `most` rows, of which they are the first.
  const std::uint32_t* choose(std::size_t room, std::size_t most, Pick* picks);

  /// Adds picks to a list after the `kept` that it has, and sorts all by the length of their codes.
  void sort_into(Pick* list, std::size_t kept, std::span<const Pick> picks);

  /// The gaps of the first woken rows.
  [[nodiscard]] std::vector<Gap> woken_gaps(std::size_t count);

  [[nodiscard]] std::vector<EqualPoint> equal_points();

  /// Moves the status into the report, and clears it for the next step.
  void collect(Status* status);

 private:
  class Sorter;

  void select(const Ranking& ranking);

  Gpu& gpu_;
  const PointsView& points_;
  Ranking ranking_;
  DeviceArray<double> merits_;
  DeviceArray<std::uint32_t> seen_;
  DeviceArray<std::uint32_t> woken_;
  DeviceArray<std::uint32_t> first_panels_;
  DeviceArray<std::uint32_t> candidate_rows_;
  DeviceArray<Pick> unsorted_;
  DeviceArray<std::byte> reported_;
  std::unique_ptr<Sorter> sorter_;
};

}  // namespace divgroup::gpu
