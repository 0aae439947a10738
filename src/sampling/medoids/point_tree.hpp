#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "support/large_vector.hpp"
#include "support/random.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

/// What the steps of medoids work with.
struct MedoidContext {
  NeighbourFinder& finder;
  ThreadTeam& team;
  std::function<void()> pulse;  ///< Reports progress, and throws to cancel.
  Random random;
  bool euclidean;
  std::span<const double> weights;  ///< Positive, for each point; or none.

  [[nodiscard]] double weight(std::uint32_t position) const {
    return weights.empty() ? 1 : weights[position];
  }

  /// Calls `task(index)` for each of so many, on all threads.
  template <class Task>
  void for_each(std::size_t items, const Task& task, std::size_t piece = 4096) const {
    team.run_ranges(items, piece, [&](std::size_t at, std::size_t end, unsigned thread) {
      if (thread == 0) pulse();
      for (; at < end; ++at) task(at);
    });
  }
};

/// Numbers, sorted into sets. Each set keeps their order.
struct Sets {
  /// Puts i into set `set_of[i]`, or into none for kNone.
  Sets(std::span<const std::uint32_t> set_of, std::size_t sets);

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  [[nodiscard]] std::span<const std::uint32_t> operator[](std::size_t set) const {
    return ColumnSets{starts, members}[set];
  }

  /// Keeps at most so many of each set, evenly spaced.
  void thin(std::size_t most);

  std::vector<std::uint32_t> starts;
  std::vector<std::uint32_t> members;
};

/// The short lists of some points.
struct Neighbours {
  Neighbours(const MedoidContext& context, const Sets& columns,
             std::span<const std::uint32_t> points, LargeVector<std::uint32_t> probed,
             std::size_t list_length);

  /// kNone past the end of a list.
  [[nodiscard]] std::uint32_t column(std::size_t point, std::size_t rank) const {
    const auto key = static_cast<std::uint32_t>(keys[point * length + rank]);
    if (key >= kNoNeighbour) return kNone;
    return static_cast<std::uint32_t>(panels[point * probes + key / kPanelColumns % kMostProbes] *
                                          kPanelColumns +
                                      key % kPanelColumns);
  }
  [[nodiscard]] float squared(std::size_t point, std::size_t rank) const {
    return std::bit_cast<float>(keys[point * length + rank] & kDistanceBits);
  }

  LargeVector<std::uint32_t> panels;
  std::size_t probes;
  std::size_t length;
  LargeVector<NeighbourKey> keys;
};

/// Some points, its *members*, in a tree that finds those near any other. A node's children are one
/// panel: of their means or, in a leaf, of members. A search follows the nearest few at each level,
/// so it is approximate, and its time grows with the logarithm of the members.
class PointTree {
 public:
  /// A search probes so many leaves. There must be a member.
  PointTree(MedoidContext& context, std::span<const std::uint32_t> members, std::size_t probes);

  [[nodiscard]] Neighbours search(std::span<const std::uint32_t> points, std::size_t length) const;

  /// Those of the leaves.
  [[nodiscard]] std::size_t columns() const { return member_at_.size(); }

  /// An index into the members.
  [[nodiscard]] std::uint32_t member_at(std::uint32_t column) const { return member_at_[column]; }

 private:
  struct Level {
    Sets columns;
    std::vector<std::uint32_t> child_at;  ///< For each column: its panel on the next level.
  };

  /// Splits each node into children of at most `room` members, and moves the members down.
  void split(std::span<const std::uint32_t> members, std::size_t room,
             std::vector<std::uint32_t>& node_of, std::size_t& nodes);

  MedoidContext& context_;
  std::size_t probes_;
  std::vector<Level> levels_;
  std::vector<std::uint32_t> member_at_;
};

}  // namespace divgroup
