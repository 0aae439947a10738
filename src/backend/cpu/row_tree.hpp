#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/cpu/coded_points.hpp"

namespace divgroup::cpu {

/// Rows in panels of near ones, under two levels of balls. Each level is multiplied as rows are.
class RowTree {
 public:
  /// Multiplier::build_tree.
  RowTree(const CodedPoints& points, const TreeShape& shape, const Standings& standings,
          ThreadTeam& team, const Pulse& pulse);

  /// Multiplier::meet_in_tree.
  TreeWork meet(std::span<const Pick> picks, Standings& standings);

 private:
  /// What a ball needs to hold a row's: how far the row's codes are from its centre, at most.
  struct Spokes {
    float to_leaf;
    float to_branch;
  };
  struct Leaf {
    Coded centre;
    float branch_radius;  ///< What its branch's ball needs for these rows.
    std::uint32_t picked = 0;
  };
  struct Scratch {
    LargeVector<std::uint32_t> lists;  ///< For each leaf of a branch, the picks that touch it.
    LargeVector<std::uint64_t> lanes;
    std::vector<Pair> hits;   ///< A slot and a pick.
    std::vector<Pair> pairs;  ///< Their positions.
    std::vector<Gap> gaps;
  };

  void grow_branch(std::size_t branch, const Standings& standings, CodeTable& branch_centres);
  void fit_leaf(std::size_t branch, std::size_t leaf);
  void fit_branch(std::size_t branch);
  TreeWork meet_branch(std::size_t branch, const ItemList& list, std::span<const Pick> picks,
                       Standings& standings, Scratch& scratch);

  const CodedPoints& points_;
  ThreadTeam& team_;
  const Pulse& pulse_;
  std::vector<std::uint32_t> positions_;  // by slot
  std::vector<Part> branches_;
  BallPanels rows_;          // a panel for each leaf
  BallPanels leaf_balls_;    // a panel for each branch
  BallPanels branch_balls_;  // a slot for each branch
  LargeVector<Spokes> spokes_;
  std::vector<Leaf> leaves_;
  std::vector<Coded> branch_centres_;
  std::vector<Scratch> scratch_;  // for each thread
};

/// Multiplier::project.
void project_parts(const CodedPoints& points, std::span<const std::uint32_t> rows,
                   std::span<const Part> parts, std::span<float> along, ThreadTeam& team,
                   const Pulse& pulse);

}  // namespace divgroup::cpu
