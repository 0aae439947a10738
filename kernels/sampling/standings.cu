#include "kernels/sampling/standings.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/runtime/algorithms.cuh"
#include "kernels/sampling/points.cuh"

// Each struct with a call operator is a step of for_each_index(). Every sort is stable, and its
// rows come by rising position, so ties go to the lowest.
namespace divgroup::gpu {
namespace {

/// The key that sorts last. It is kNoGap's.
constexpr std::uint64_t kLastKey = UINT64_MAX;

/// Keys rise as priorities fall.
__device__ std::uint64_t key_of(Priority priority) {
  return static_cast<std::uint64_t>(priority) ^ std::uint64_t{INT64_MAX};
}

struct Keyed {
  std::uint64_t* keys;
  std::uint32_t* values;

  __device__ void set(std::uint32_t index, std::uint64_t key, std::uint32_t value) const {
    keys[index] = key;
    values[index] = value;
  }

  [[nodiscard]] __device__ Place place(std::size_t index) const {
    return {static_cast<Priority>(keys[index] ^ std::uint64_t{INT64_MAX}), values[index]};
  }

  /// Whether this is the last of `count` sorted entries whose key is less than `end`.
  [[nodiscard]] __device__ bool is_last_below(std::uint32_t index, std::size_t count,
                                              std::uint64_t end) const {
    return keys[index] < end && (index + 1 == count || keys[index + 1] >= end);
  }
};

struct RankedRows {
  Ranking ranking;
  const Gap* gaps;

  [[nodiscard]] __device__ Place place(std::uint32_t row) const {
    return ranking.place_of(row, gaps[row]);
  }
};

struct RemoveRow {
  const std::uint32_t* rows;
  Gap* gaps;

  __device__ void operator()(std::uint32_t index) const { gaps[rows[index]] = kNoGap; }
};

struct SampleRow {
  RankedRows rows;
  std::uint32_t step;
  Keyed sample;

  __device__ void operator()(std::uint32_t index) const {
    sample.set(index, key_of(rows.place(index * step).priority), index * step);
  }
};

/// Starts a step. The horizon is `least`, or the sample's place of this rank if that is ahead.
struct SetHorizon {
  StepReport* report;
  Place least;
  Keyed sample = {};
  std::size_t rank = 0;
  std::uint32_t woken = 0;

  __device__ void operator()(std::uint32_t /*index*/) const {
    Place horizon = least;
    if (sample.keys != nullptr && sample.keys[rank] != kLastKey &&
        !ahead(least, sample.place(rank)))
      horizon = sample.place(rank);
    report->horizon = report->cutoff = horizon;
    report->woken = woken;
    report->stale = report->found = report->candidates = 0;
  }
};

struct IsAhead {
  RankedRows rows;
  const StepReport* report;

  __device__ bool operator()(std::uint32_t row) const {
    return ahead(rows.place(row), report->horizon);
  }
};

/// A row that is up to date gets the key `panels`, and so does row 0 in the room that is left.
struct KeyByPanel {
  const StepReport* report;
  const std::uint32_t* woken;
  std::uint32_t* seen;
  std::uint32_t listed;
  std::uint32_t panels;
  Keyed line;

  __device__ void operator()(std::uint32_t index) const {
    if (index >= report->woken) return line.set(index, panels, 0);
    const std::uint32_t row = woken[index];
    line.set(index, seen[row] == listed ? panels : seen[row] / kPanel, row);
    seen[row] = listed;
  }
};

struct MarkBlock {
  StepReport* report;
  Keyed line;
  std::size_t room;
  std::uint32_t listed;
  std::uint32_t panels;
  unsigned block_rows;
  std::uint32_t* first_panels;

  __device__ void operator()(std::uint32_t index) const {
    if (line.is_last_below(index, room, panels)) report->stale = index + 1;
    if (index % block_rows != 0) return;
    const std::uint64_t first = line.keys[index];
    first_panels[index / block_rows] = static_cast<std::uint32_t>(first);
    if (first == panels) return;
    const std::size_t rows = room - index < block_rows ? room - index : block_rows;
    const unsigned long long pairs = rows * (listed - first * kPanel);
    atomicAdd(&report->multiplied, pairs);
  }
};

struct KeyByPlace {
  IsAhead is_ahead;
  const std::uint32_t* woken;
  Keyed line;

  __device__ void operator()(std::uint32_t index) const {
    if (index >= is_ahead.report->woken) return line.set(index, kLastKey, 0);
    const Place place = is_ahead.rows.place(woken[index]);
    line.set(index, ahead(place, is_ahead.report->horizon) ? key_of(place.priority) : kLastKey,
             place.position);
  }
};

struct ReportCandidate {
  StepReport* report;
  Keyed line;
  std::size_t room;
  std::uint32_t most;
  const Gap* gaps;
  const std::uint32_t* owners;
  Candidate* candidates;
  std::uint32_t* rows;
  Pick* picks;

  __device__ void operator()(std::uint32_t index) const {
    const bool found = index < room && line.keys[index] != kLastKey;
    if (found && line.is_last_below(index, room, kLastKey)) {
      report->found = index + 1;
      report->candidates = index < most ? index + 1 : most;
    }
    if (found && index == most) report->cutoff = line.place(index);
    if (index >= most) return;
    const std::uint32_t row = found ? line.values[index] : 0;
    candidates[index] = {gaps[row], row, owners[row]};
    rows[index] = row;
    picks[index] = {found ? row : kNone, kNone};
  }
};

/// A float that is not negative sorts as its bits do.
struct KeyByLength {
  const Pick* list;
  std::size_t kept;
  Pick* unsorted;
  const Coded* coded;
  Keyed line;

  __device__ void operator()(std::uint32_t index) const {
    if (index < kept) unsorted[index] = list[index];
    std::uint32_t bits = 0;
    memcpy(&bits, &coded[unsorted[index].position].squared, sizeof bits);
    line.set(index, bits, index);
  }
};

template <class Value>
struct GatherValue {
  const Value* from;
  const std::uint32_t* indices;
  Value* to;

  __device__ void operator()(std::uint32_t index) const { to[index] = from[indices[index]]; }
};

struct CollectStatus {
  Status* status;
  StepReport* report;

  __device__ void operator()(std::uint32_t /*index*/) const {
    report->status = *status;
    *status = {};
  }
};

/// A warp owns a point. Near points may have the same codes, but hardly the same error as well.
__global__ void __launch_bounds__(kThreads) fingerprints_kernel(PointsView points, Keyed line) {
  const auto position = static_cast<std::uint32_t>(warp_index());
  if (position >= points.size) return;
  const auto mixed = [](std::uint64_t bits) {
    bits *= 0x9e3779b97f4a7c15U;
    return (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9U;
  };
  const auto* words = reinterpret_cast<const std::uint32_t*>(codes_of(points, position));
  std::uint64_t hash = 0;
  for (unsigned i = lane_index(); i < points.code_stride / 4; i += kWarpSize)
    hash += mixed(std::uint64_t{i} << 32 | words[i]);
  hash = warp_sum(hash);
  if (lane_index() != 0) return;
  const float terms[2] = {points.coded[position].scale, points.coded[position].error};
  std::uint64_t bits = 0;
  memcpy(&bits, terms, sizeof bits);
  line.set(position, points.gaps[position] == kNoGap ? kLastKey : (hash + mixed(bits)) >> 1,
           position);
}

/// A warp owns an entry, and measures its point against the first with the same fingerprint.
__global__ void __launch_bounds__(kThreads, 1)
    equal_points_kernel(PointsView points, Keyed line, Keyed gaps_and_originals,
                        std::uint32_t* positions, std::uint32_t* count) {
  const std::size_t index = warp_index();
  if (index == 0 || index >= points.size) return;
  const std::uint64_t key = line.keys[index];
  if (key == kLastKey || line.keys[index - 1] != key) return;
  std::size_t first = 0;
  for (std::size_t end = index - 1; first < end;) {
    const std::size_t middle = (first + end) / 2;
    if (line.keys[middle] < key) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  const std::uint32_t a = line.values[first];
  const std::uint32_t b = line.values[index];
  const Gap gap = warp_gap(points, a, b);
  const Gap of_a = warp_gap(points, a, a);
  if (!are_equal(gap, of_a, warp_gap(points, b, b)) || lane_index() != 0) return;
  const std::uint32_t at = atomicAdd(count, 1U);
  gaps_and_originals.set(at, static_cast<std::uint64_t>(gap), a);
  positions[at] = b;
}

}  // namespace

/// Room for Thrust and CUB.
class DeviceStandings::Sorter {
 public:
  Sorter(Gpu& gpu, std::size_t size)
      : gpu_(gpu),
        keys_{DeviceArray<std::uint64_t>(gpu, size), DeviceArray<std::uint64_t>(gpu, size)},
        values_{DeviceArray<std::uint32_t>(gpu, size), DeviceArray<std::uint32_t>(gpu, size)},
        buffers_{{keys_[0].data(), keys_[1].data()}, {values_[0].data(), values_[1].data()}},
        scratch_(gpu, std::max(sort_pairs(gpu, {}, buffers_, size, 64),
                               select_indices(gpu, {}, size, IsAhead{}, nullptr, nullptr))) {}

  /// What sort() takes, and afterwards its result.
  Keyed line() { return {buffers_.keys.Current(), buffers_.values.Current()}; }
  Keyed spare() { return {buffers_.keys.Alternate(), buffers_.values.Alternate()}; }
  [[nodiscard]] std::span<std::byte> scratch() const { return {scratch_.data(), scratch_.size()}; }

  /// `key` fills line().
  template <class Key>
  Keyed sort(std::size_t count, int bits, const Key& key) {
    for_each_index(gpu_, "writing keys", count, key);
    return sort(count, bits);
  }

  Keyed sort(std::size_t count, int bits) {
    sort_pairs(gpu_, scratch(), buffers_, count, bits);
    return line();
  }

 private:
  Gpu& gpu_;
  std::array<DeviceArray<std::uint64_t>, 2> keys_;
  std::array<DeviceArray<std::uint32_t>, 2> values_;
  SortBuffers buffers_;
  DeviceArray<std::byte> scratch_;
};

DeviceStandings::DeviceStandings(Gpu& gpu, const PointsView& points, const Ranking& ranking,
                                 std::size_t batch, std::size_t conflicts)
    : gpu_(gpu),
      points_(points),
      ranking_(ranking),
      merits_(gpu, ranking.scored() ? points.size : 0),
      seen_(gpu, points.size),
      woken_(gpu, points.size),
      first_panels_(gpu, divide_up(points.size, kPanel)),
      candidate_rows_(gpu, batch),
      unsorted_(gpu, batch + kPanel),
      reported_(gpu, sizeof(StepReport) + batch * sizeof(Candidate) + conflicts * sizeof(Conflict)),
      sorter_(std::make_unique<Sorter>(gpu, std::max(points.size, unsorted_.size()))) {
  ranking_.merits = merits_.data();
}

DeviceStandings::~DeviceStandings() = default;

void DeviceStandings::load(const Ranking& ranking) {
  gpu_.upload(std::span(ranking.merits, merits_.size()), merits_.data());
  gpu_.clear(reported_.data(), reported_.size());
  forget_picks();
}

void DeviceStandings::remove(std::span<const std::uint32_t> positions) {
  gpu_.upload(positions, woken_.data());
  for_each_index(gpu_, "removing rows", positions.size(), RemoveRow{woken_.data(), points_.gaps});
}

void DeviceStandings::select(const Ranking& ranking) {
  select_indices(gpu_, sorter_->scratch(), points_.size, IsAhead{{ranking, points_.gaps}, report()},
                 woken_.data(), &report()->woken);
}

void DeviceStandings::wake(const HorizonSample& sample) {
  SetHorizon set = {report(), ranking_.finish()};
  if (const std::size_t size = divide_up(points_.size, sample.step); sample.rank < size) {
    const auto step = static_cast<std::uint32_t>(sample.step);
    set.sample =
        sorter_->sort(size, 64, SampleRow{{ranking_, points_.gaps}, step, sorter_->line()});
    set.rank = sample.rank;
  }
  for_each_index(gpu_, "setting the horizon", 1, set);
  select(ranking_);
}

void DeviceStandings::wake_beyond(Gap needed) {
  for_each_index(gpu_, "setting the horizon", 1, SetHorizon{report(), {needed, 0}});
  select({});
}

void DeviceStandings::wake_these(std::span<const std::uint32_t> rows) {
  gpu_.upload(rows, woken_.data());
  for_each_index(gpu_, "setting the horizon", 1,
                 SetHorizon{report(), {}, {}, 0, static_cast<std::uint32_t>(rows.size())});
}

const std::uint32_t* DeviceStandings::line_up(std::size_t room, std::size_t listed,
                                              unsigned block_rows) {
  const auto picks = static_cast<std::uint32_t>(listed);
  const auto panels = static_cast<std::uint32_t>(divide_up(listed, kPanel));
  const Keyed line = sorter_->sort(
      room, static_cast<int>(std::bit_width(panels)),
      KeyByPanel{report(), woken_.data(), seen_.data(), picks, panels, sorter_->line()});
  for_each_index(gpu_, "marking the blocks", room,
                 MarkBlock{report(), line, room, picks, panels, block_rows, first_panels_.data()});
  return line.values;
}

const std::uint32_t* DeviceStandings::choose(std::size_t room, std::size_t most, Pick* picks) {
  const Keyed line = sorter_->sort(
      room, 64, KeyByPlace{{{ranking_, points_.gaps}, report()}, woken_.data(), sorter_->line()});
  for_each_index(
      gpu_, "choosing the candidates", std::max(room, most),
      ReportCandidate{report(), line, room, static_cast<std::uint32_t>(most), points_.gaps,
                      points_.owners, candidates(), candidate_rows_.data(), picks});
  return candidate_rows_.data();
}

void DeviceStandings::sort_into(Pick* list, std::size_t kept, std::span<const Pick> picks) {
  const std::size_t count = kept + picks.size();
  gpu_.upload(picks, unsorted_.data() + kept);
  const Keyed line = sorter_->sort(
      count, 32, KeyByLength{list, kept, unsorted_.data(), points_.coded, sorter_->line()});
  for_each_index(gpu_, "listing the picks", count,
                 GatherValue<Pick>{unsorted_.data(), line.values, list});
}

std::vector<Gap> DeviceStandings::woken_gaps(std::size_t count) {
  Gap* gaps = reinterpret_cast<Gap*>(sorter_->line().keys);
  for_each_index(gpu_, "gathering gaps", count,
                 GatherValue<Gap>{points_.gaps, woken_.data(), gaps});
  return gpu_.fetch(gaps, count);
}

std::vector<EqualPoint> DeviceStandings::equal_points() {
  const unsigned blocks = blocks_for(points_.size, kWarps);
  launch(gpu_, "hashing the points", fingerprints_kernel, blocks, points_, sorter_->line());
  const Keyed line = sorter_->sort(points_.size, 64);
  const Keyed found = sorter_->spare();
  gpu_.clear(&report()->found, 1);
  launch(gpu_, "finding copies", equal_points_kernel, blocks, points_, line, found, woken_.data(),
         &report()->found);
  const std::size_t count = gpu_.fetch(&report()->found, 1).front();
  const std::vector<std::uint64_t> gaps = gpu_.fetch(found.keys, count);
  const std::vector<std::uint32_t> originals = gpu_.fetch(found.values, count);
  const std::vector<std::uint32_t> positions = gpu_.fetch(woken_.data(), count);
  std::vector<EqualPoint> equal(count);
  for (std::size_t i = 0; i < count; ++i)
    equal[i] = {originals[i], positions[i], static_cast<Gap>(gaps[i])};
  return equal;
}

void DeviceStandings::collect(Status* status) {
  for_each_index(gpu_, "reporting", 1, CollectStatus{status, report()});
}

}  // namespace divgroup::gpu
