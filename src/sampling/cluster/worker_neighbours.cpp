#include <algorithm>
#include <numeric>

#include "sampling/cluster/column_messages.hpp"
#include "sampling/cluster/worker.hpp"

namespace divgroup {
namespace {

/// Lists the neighbours of a worker's points, among columns that the client sends.
class WorkerNeighbours final : public WorkerJob {
 public:
  WorkerNeighbours(const WorkerTools& tools, ReceivedLetter& letter)
      : precision_(letter.all.get<Precision>()),
        rows_(tools.format, tools.chunks, tools.lengths, 0),
        stride_(rows_.points().stride),
        finder_(tools.backend.make_finder(rows_.points(), precision_,
                                          letter.all.get_list<std::int32_t>(), tools.team,
                                          tools.pulse)) {}

  void handle(ReceivedLetter& letter, MessageWriter& answer) override {
    if (letter.topic == Topic::kScales) answer.put_each(finder_->scales());
    if (letter.topic == Topic::kSums) write_sums(letter.own, answer);
    if (letter.topic == Topic::kFind) write_keys(letter, answer);
  }

 private:
  void write_sums(MessageReader& from, MessageWriter& answer) {
    const std::vector<std::uint32_t> starts = from.get_list<std::uint32_t>();
    const std::vector<std::uint32_t> members = from.get_list<std::uint32_t>();
    const ColumnSets columns = {starts, members};
    LargeVector<std::int64_t> sums(columns.size() * stride_);
    if (!sums.empty()) finder_->add_up(columns, sums);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const auto sum = std::span(sums).subspan(column * stride_, stride_);
      if (travels_as_codes(columns.count(column), precision_)) {
        write_as_codes(sum, column_weight(finder_->scales()[columns[column].front()].scale),
                       answer);
      } else {
        answer.put_each(sum);
      }
    }
  }

  void write_keys(ReceivedLetter& letter, MessageWriter& answer) {
    const auto probes = letter.all.get<std::size_t>();
    const auto length = letter.all.get<std::size_t>();
    std::vector<std::uint32_t> points = letter.own.get_list<std::uint32_t>();
    const std::vector<std::uint32_t> panels = letter.own.get_list<std::uint32_t>();
    if (panels.empty()) return;
    if (points.empty()) {  // all of them
      points.resize(rows_.points().size());
      std::iota(points.begin(), points.end(), 0);
    }
    const std::vector<std::uint32_t> starts = letter.all.get_list<std::uint32_t>();
    LargeVector<float> means((starts.size() - 1) * stride_, 0);
    const ColumnSets columns = {starts, {}, means};
    std::vector<std::int64_t> sum(stride_);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const auto mean = std::span(means).subspan(column * stride_, stride_);
      if (travels_as_codes(columns.count(column), precision_)) {
        std::ranges::fill(sum, 0);
        add_from_codes(letter.all, sum);
        write_mean(sum, 1, mean.data());
      } else if (columns.count(column) > 0) {
        letter.all.get_each(mean);
      }
    }
    LargeVector<NeighbourKey> keys(points.size() * length);
    finder_->find(columns, {points, panels, probes, length}, keys);
    answer.put_each(keys);
  }

  Precision precision_;
  PlacedRows rows_;
  std::size_t stride_;
  std::unique_ptr<PartFinder> finder_;
};

}  // namespace

std::unique_ptr<WorkerJob> begin_neighbours(const WorkerTools& tools, ReceivedLetter& letter) {
  return std::make_unique<WorkerNeighbours>(tools, letter);
}

}  // namespace divgroup
