#include "sampling/medoids/point_tree.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/rounding.hpp"

namespace divgroup {
namespace {

/// Children are this full on average, out of kPanelColumns. The slack lets most members go to the
/// nearest one.
constexpr std::size_t kFill = 54;

constexpr int kSplitSteps = 3;
constexpr std::size_t kSplitChoices = 8;
constexpr std::size_t kMeanSample = 256;

Sets means_of(std::span<const std::uint32_t> column_of, std::size_t columns,
              std::span<const std::uint32_t> members) {
  Sets sets(column_of, columns);
  sets.thin(kMeanSample);
  for (std::uint32_t& member : sets.members) member = members[member];
  return sets;
}

/// Every member tries its first choice, then those left over their second, and so on. The last take
/// the first child of their node that has room.
std::vector<std::uint32_t> nearest_with_room(const Neighbours& near, std::size_t columns,
                                             std::size_t room) {
  std::vector<std::uint32_t> column_of(near.panels.size());
  std::vector<std::uint32_t> sizes(columns);
  std::vector<std::uint32_t> waiting(column_of.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  const auto join = [&](std::uint32_t member, std::uint32_t column) {
    if (column == kNone || sizes[column] == room) return false;
    ++sizes[column];
    column_of[member] = column;
    return true;
  };
  for (std::size_t rank = 0; rank < near.length; ++rank) {
    std::size_t left = 0;
    for (const std::uint32_t member : waiting) {
      if (!join(member, near.column(member, rank))) waiting[left++] = member;
    }
    waiting.resize(left);
  }
  for (const std::uint32_t member : waiting) {
    std::uint32_t column = near.panels[member] * kPanelColumns;
    while (!join(member, column)) ++column;
  }
  return column_of;
}

}  // namespace

Sets::Sets(std::span<const std::uint32_t> set_of, std::size_t sets) : starts(sets + 2) {
  for (const std::uint32_t set : set_of) {
    if (set != kNone) ++starts[set + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  members.resize(starts.back());
  for (std::uint32_t at = 0; at < set_of.size(); ++at) {
    if (set_of[at] != kNone) members[starts[set_of[at] + 1]++] = at;
  }
  starts.pop_back();
}

void Sets::thin(std::size_t most) {
  std::uint32_t kept = 0;
  for (std::size_t set = 0; set < size(); ++set) {
    const std::size_t begin = std::exchange(starts[set], kept);
    const std::size_t all = starts[set + 1] - begin;
    for (std::size_t at = 0; at < std::min(all, most); ++at)
      members[kept++] = members[begin + (all > most ? at * all / most : at)];
  }
  members.resize(starts.back() = kept);
}

Neighbours::Neighbours(const MedoidContext& context, const Sets& columns,
                       std::span<const std::uint32_t> points, LargeVector<std::uint32_t> probed,
                       std::size_t list_length)
    : panels(std::move(probed)),
      probes(panels.size() / points.size()),
      length(list_length),
      keys(points.size() * length) {
  context.finder.find({columns.starts, columns.members}, {points, panels, probes, length}, keys);
}

PointTree::PointTree(MedoidContext& context, std::span<const std::uint32_t> members,
                     std::size_t probes)
    : context_(context), probes_(probes) {
  std::vector<std::uint32_t> node_of(members.size());
  std::size_t nodes = divide_up(members.size(), kPanelColumns);
  if (nodes <= probes) {  // a search meets them all
    for (std::uint32_t at = 0; at < members.size(); ++at) node_of[at] = at / kPanelColumns;
  } else {
    std::size_t room = kPanelColumns;
    while (room * kFill < members.size()) room *= kFill;
    for (nodes = 1; room >= kPanelColumns; room /= kFill) split(members, room, node_of, nodes);
  }
  // Leaves start at different places, so that those which are not full use all places alike.
  std::vector<std::uint32_t> sizes(nodes);
  member_at_.assign(nodes * kPanelColumns, kNone);
  for (std::uint32_t at = 0; at < members.size(); ++at) {
    const std::size_t leaf = node_of[at];
    node_of[at] = leaf * kPanelColumns + (leaf * 23 + sizes[leaf]++) % kPanelColumns;
    member_at_[node_of[at]] = at;
  }
  levels_.push_back({means_of(node_of, columns(), members), {}});
}

void PointTree::split(std::span<const std::uint32_t> members, std::size_t room,
                      std::vector<std::uint32_t>& node_of, std::size_t& nodes) {
  // Lloyd's steps, from random members.
  const std::size_t columns = nodes * kPanelColumns;
  std::vector<std::uint32_t> column_of(members.size(), kNone);
  Sets of_node(node_of, nodes);
  for (std::size_t node = 0; node < nodes; ++node) {
    const std::span own(&of_node.members[of_node.starts[node]], of_node[node].size());
    const std::size_t children = divide_up(own.size() * kPanelColumns, room * kFill);
    for (std::size_t child = 0; child < children; ++child) {
      std::swap(own[child], own[child + context_.random.below(own.size() - child)]);
      column_of[own[child]] = static_cast<std::uint32_t>(node * kPanelColumns + child);
    }
  }
  for (int step = 0; step < kSplitSteps; ++step) {
    const Neighbours near(context_, means_of(column_of, columns, members), members,
                          {node_of.begin(), node_of.end()}, kSplitChoices);
    column_of = nearest_with_room(near, columns, room);
  }

  Level& level = levels_.emplace_back(
      Level{means_of(column_of, columns, members), std::vector<std::uint32_t>(columns, kNone)});
  nodes = 0;
  for (std::size_t column = 0; column < columns; ++column) {
    if (!level.columns[column].empty())
      level.child_at[column] = static_cast<std::uint32_t>(nodes++);
  }
  for (std::size_t at = 0; at < members.size(); ++at) node_of[at] = level.child_at[column_of[at]];
}

Neighbours PointTree::search(std::span<const std::uint32_t> points, std::size_t length) const {
  const auto panels_of = [](const Level& level) { return level.columns.size() / kPanelColumns; };
  // It starts on the last level that it would meet all of.
  auto level = levels_.begin();
  while (level + 1 < levels_.end() && panels_of(level[1]) <= probes_) ++level;
  const std::size_t all = panels_of(*level);
  LargeVector<std::uint32_t> panels(points.size() * all);
  context_.for_each(points.size(), [&](std::size_t at) {
    std::iota(&panels[at * all], &panels[at * all] + all, 0);
  });
  for (; level + 1 < levels_.end(); ++level) {
    const std::size_t width = level + 2 < levels_.end() ? divide_up(probes_, 2) : probes_;
    const Neighbours near(context_, level->columns, points, std::move(panels), width);
    panels = LargeVector<std::uint32_t>(points.size() * width);
    context_.for_each(points.size(), [&](std::size_t at) {
      for (std::size_t rank = 0; rank < width; ++rank) {
        const std::uint32_t column = near.column(at, rank);
        panels[at * width + rank] = column == kNone ? kNone : level->child_at[column];
      }
    });
  }
  return {context_, level->columns, points, std::move(panels), length};
}

}  // namespace divgroup
