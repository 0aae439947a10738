#include <algorithm>

#include "sampling/cluster/order_messages.hpp"
#include "sampling/cluster/worker.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "sampling/farthest_first/schedule.hpp"
#include "support/memory.hpp"

namespace divgroup {
namespace {

/// A worker's rows under a single machine's schedule. The other workers' picks are its guests.
class WorkerOrder final : public WorkerJob {
 public:
  WorkerOrder(const WorkerTools& tools, ReceivedLetter& letter)
      : plan_(letter.own.get<OrderPlan>()),
        number_(letter.own.get<std::uint32_t>()),
        merits_(letter.own.get_list<double>()),
        rows_(tools.format, tools.chunks, tools.lengths,
              std::min(plan_.picks, std::max(tools.lengths.size(), kClusterBatch))),
        engine_(engine_for(tools)),
        schedule_(*engine_, rows_.points().own(), plan_, {}, tools.team) {}

  void handle(ReceivedLetter& letter, MessageWriter& answer) override {
    if (letter.topic == Topic::kRemove) schedule_.remove(letter.own.get_list<std::uint32_t>());
    if (letter.topic == Topic::kStart) schedule_.start_with(admitted(letter.all));
    if (letter.topic == Topic::kAdd) schedule_.add(admitted(letter.all));
    if (letter.topic == Topic::kEqualPoints) answer.put_list(schedule_.equal_points());
    if (letter.topic == Topic::kForemost) write_foremost(letter, answer);
    if (letter.topic == Topic::kOwners) answer.put_each(schedule_.owners());
  }

 private:
  std::unique_ptr<OrderEngine> engine_for(const WorkerTools& tools) {
    const Points& points = rows_.points();
    if (tools.backend.codes_on_host())
      check_memory_for_rows("ordering", points.own(), points.stride + kOrderRowBytes);
    plan_.ranking.merits = merits_.empty() ? nullptr : merits_.data();
    return tools.backend.make_engine(points, plan_, tools.team, tools.pulse);
  }

  /// A guest stays for as long as a row may have to meet it.
  std::vector<Pick> admitted(MessageReader& from) {
    const std::vector<SentPick> sent = from.get_list<SentPick>();
    if (guests_ + sent.size() > rows_.points().guests && schedule_.has_list())
      schedule_.empty_list();
    if (!schedule_.has_list()) guests_ = 0;
    const auto next_guest = [&] {
      return static_cast<std::uint32_t>(rows_.points().own() + guests_);
    };
    const std::uint32_t first = next_guest();
    std::vector<Pick> picks;
    for (const auto& [home, rank] : sent) {
      const std::string_view row = from.take(rows_.format().row_bytes());
      picks.push_back({home.worker == number_ ? home.local : next_guest(), rank});
      if (home.worker != number_) rows_.admit(guests_++, row);
    }
    if (next_guest() > first) engine_->admit({first, next_guest()});
    return picks;
  }

  /// It leaves out the rows that the client still holds from the last round.
  void write_foremost(ReceivedLetter& letter, MessageWriter& answer) {
    const auto left = letter.all.get<std::size_t>();
    const Candidates found = schedule_.foremost(left, letter.all.get<std::size_t>());
    std::vector<std::uint32_t> held = letter.own.get_list<std::uint32_t>();
    std::ranges::sort(held);
    answer.put(found.cutoff.priority, found.cutoff.position, found.standings.size());
    for (std::size_t at = 0; at < found.standings.size(); ++at) {
      const auto [gap, position] = found.standings[at];
      answer.put(SentCandidate{gap, position, found.owners[at]});
      if (!std::ranges::binary_search(held, position)) answer.put_each(rows_.row_of(position));
    }
  }

  OrderPlan plan_;
  std::uint32_t number_;
  std::vector<double> merits_;
  PlacedRows rows_;
  std::unique_ptr<OrderEngine> engine_;
  Schedule schedule_;
  std::size_t guests_ = 0;
};

}  // namespace

std::unique_ptr<WorkerJob> begin_order(const WorkerTools& tools, ReceivedLetter& letter) {
  return std::make_unique<WorkerOrder>(tools, letter);
}

}  // namespace divgroup
