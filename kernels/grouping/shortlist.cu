#include "kernels/grouping/shortlist.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kernels/grouping/device_sums.cuh"
#include "kernels/runtime/mma.cuh"
#include "kernels/runtime/warp.cuh"

namespace divgroup::gpu {
namespace {

static_assert(kSquareSums == kWarpSize && kShortlist == 8);

/// Four lanes read this many codes of a row at once.
constexpr unsigned kListStep = 4 * sizeof(int4);

/// mma() takes the codes of two rows in alternate registers. So rows 2 i and 2 i + 1 of a layer are
/// also stored as a *pair*, from which a lane loads just that. This is where a code lies in it.
__device__ unsigned place_in_pair(unsigned row, unsigned at) {
  const unsigned lane = at % kListStep / 16;
  const unsigned load = at / kListStep * 2 + at / 8 % 2;
  return load * kListStep + lane * 16 + at / 4 % 2 * 8 + row % 2 * 4 + at % 4;
}

/// A layer's first pair, after so many entries. One of odd size ends with a row of zeros.
__host__ __device__ std::size_t first_pair(std::size_t layer, std::size_t start) {
  return (start + layer) / 2;
}

/// What a product with the row at this place counts for in the check. They are odd and differ, so
/// neither a wrong product nor two that change places go unseen.
__device__ std::uint32_t list_weight(unsigned place) { return 2 * place + 1; }

/// The CPU's order of adding, which CUB's reduction does not promise. Every lane gets the sum.
__device__ float folded_in_halves(float term) {
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2)
    term += __shfl_xor_sync(kAllLanes, term, distance);
  return term;
}

/// In every kernel that takes one, blockIdx.y is the side.
struct ListJob {
  DeviceSumsView view;
  const LayerEntry* entries;
  const std::uint32_t* starts;
  const Shortlister::Strip* strips;
  std::size_t layers;
  std::size_t strip_count;
  std::size_t pairs;
  unsigned width;
  float length;
  float* centres;            ///< [layer][side][width]
  std::int8_t* codes;        ///< [side][entry][width]
  std::int8_t* paired;       ///< [side][pair][2 width]
  std::uint32_t* code_sums;  ///< Weighted, and modulo 2^32 as the next: [layer][side][width].
  std::uint32_t* totals;     ///< Of each row's weighted products: [side][entry].
  Listing* listings;
};

/// A strip, as one side sees it.
struct StripRows {
  __device__ StripRows(const ListJob& job, std::size_t strip)
      : side(static_cast<Side>(blockIdx.y)),
        layer(job.strips[strip].layer),
        first(job.strips[strip].first),
        start(job.starts[layer]),
        size(job.starts[layer + 1] - start),
        own(job.codes + (side * std::size_t{job.starts[job.layers]} + start) * job.width),
        others(job.codes + ((1 - side) * std::size_t{job.starts[job.layers]} + start) * job.width),
        paired(job.paired + (side * job.pairs + first_pair(layer, start)) * 2 * job.width),
        totals(job.totals + side * std::size_t{job.starts[job.layers]} + start) {}

  Side side;
  std::size_t layer;
  unsigned first, start, size;
  std::int8_t* own;
  const std::int8_t* others;
  std::int8_t* paired;
  std::uint32_t* totals;
};

/// A thread owns one dimension of a layer, and adds the samples in the CPU's order.
__global__ void __launch_bounds__(kThreads) layer_centres_kernel(ListJob job) {
  const std::size_t layer = thread_index() / job.width;
  const std::size_t at = thread_index() % job.width;
  if (layer >= job.layers) return;
  const LayerEntry* entries = job.entries + job.starts[layer];
  const std::size_t size = job.starts[layer + 1] - job.starts[layer];
  const std::size_t samples = size < kCentreSamples ? size : kCentreSamples;
  float sum = 0;
  for (std::size_t sample = 0; sample < samples && at < job.view.stride; ++sample)
    sum +=
        entry_value(job.view, entries[sample * size / samples], static_cast<Side>(blockIdx.y), at);
  job.centres[(2 * layer + blockIdx.y) * job.width + at] = sum / static_cast<float>(samples);
}

/// A block owns a strip, and a warp takes a row at a time. Then a thread adds up a dimension.
__global__ void __launch_bounds__(kThreads) encode_entries_kernel(ListJob job) {
  const StripRows rows(job, blockIdx.x);
  const std::size_t of_side = (2 * rows.layer + rows.side) * job.width;
  for (unsigned place = rows.first + threadIdx.x / kWarpSize;
       place < rows.size && place < rows.first + kWarpSize; place += kWarps) {
    const LayerEntry entry = job.entries[rows.start + place];
    const auto value = [&](unsigned at) {
      return at < job.view.stride
                 ? entry_value(job.view, entry, rows.side, at) - job.centres[of_side + at]
                 : 0;
    };
    float squares = 0;
    float largest = 0;
    for (unsigned at = lane_index(); at < job.width; at += kWarpSize) {
      const float one = value(at);
      squares += one * one;
      largest = fmaxf(largest, fabsf(one));
    }
    const float factor = code_factor(folded_in_halves(squares), warp_max(largest), job.length);
    for (unsigned at = lane_index(); at < job.width; at += kWarpSize) {
      std::int8_t* pair = rows.paired + place / 2 * 2 * job.width;
      pair[place_in_pair(place, at)] = rows.own[place * job.width + at] =
          code_of(value(at), factor);
      if (place % 2 == 0 && place + 1 == rows.size) pair[place_in_pair(place + 1, at)] = 0;
    }
    if (lane_index() == 0) job.listings[rows.start + place].factors[rows.side] = factor;
  }
  __syncthreads();
  for (unsigned at = threadIdx.x; at < job.view.stride; at += kThreads) {
    std::uint32_t sum = 0;
    for (unsigned place = rows.first; place < rows.size && place < rows.first + kWarpSize; ++place)
      sum += list_weight(place) * rows.own[place * job.width + at];
    atomicAdd(&job.code_sums[of_side + at], sum);
  }
}

/// A warp owns a strip of 32 rows, and meets 32 of the other side's at a time. An mma leaves a lane
/// the columns 2 t and 2 t + 1 of eight, which are two buckets, so its maxima stay in its
/// registers. A lane's 16 codes stand for other dimensions than the instruction's, alike on both
/// sides. Its rows g and g + 8 are a pair. Past the layer's end, the last row is read again.
__global__ void __launch_bounds__(kThreads) fused_list_kernel(ListJob job) {
  if (warp_index() >= job.strip_count) return;  // the whole warp
  const StripRows rows(job, warp_index());
  const unsigned g = lane_index() / 4;
  const unsigned t = lane_index() % 4;
  const auto loads_of = [&](const std::int8_t* codes, unsigned row) {
    return reinterpret_cast<const int4*>(codes + row * job.width) + t;
  };
  const auto within = [&](unsigned place) { return place < rows.size ? place : rows.size - 1; };
  const int4* const pairs[2] = {loads_of(rows.paired, within(rows.first + 2 * g) / 2 * 2),
                                loads_of(rows.paired, within(rows.first + 16 + 2 * g) / 2 * 2)};
  std::int32_t best[4][2];  // [sixteen of rows, and row of the pair][bucket]
  std::uint32_t totals[4] = {};
  for (auto& pair : best) pair[0] = pair[1] = kNoListKey;

  for (unsigned column = 0; column < rows.size; column += kWarpSize) {
    int products[2][4][4] = {};  // [sixteen of rows][eight of columns]
    const int4* own[2] = {pairs[0], pairs[1]};
    const int4* others[4];
#pragma unroll
    for (unsigned j = 0; j < 4; ++j) others[j] = loads_of(rows.others, within(column + 8 * j + g));
#pragma unroll 1
    for (unsigned at = 0; at < job.width; at += kListStep, own[0] += 8, own[1] += 8) {
      const int4 a[2][2] = {{own[0][0], own[0][4]}, {own[1][0], own[1][4]}};
#pragma unroll
      for (unsigned j = 0; j < 4; ++j) {
        const int4 b = *others[j];
        others[j] += 4;
#pragma unroll
        for (unsigned i = 0; i < 2; ++i) {
          mma(products[i][j], a[i][0], {b.x, b.y});
          mma(products[i][j], a[i][1], {b.z, b.w});
        }
      }
    }
#pragma unroll
    for (unsigned cell = 0; cell < 32; ++cell) {
      const unsigned i = cell / 8;
      const unsigned j = cell / 2 % 4;
      const unsigned odd = cell % 2;
      const unsigned place = column + 8 * j + 2 * t + odd;
      const int product = products[i / 2][j][i % 2 * 2 + odd];
      const std::int32_t key = place < rows.size ? list_key(product, place) : kNoListKey;
      totals[i] += place < rows.size ? list_weight(place) * product : 0;
      best[i][odd] = key > best[i][odd] ? key : best[i][odd];
    }
  }
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) {
    totals[i] = lanes_sum<4>(totals[i]);
    const unsigned place = rows.first + i / 2 * 16 + 2 * g + i % 2;
    if (place >= rows.size) continue;
    std::int32_t* keys = job.listings[rows.start + place].keys[rows.side];
    keys[2 * t] = best[i][0];
    keys[2 * t + 1] = best[i][1];
    if (t == 0) rows.totals[place] = totals[i];
  }
}

/// The same without tensor cores. A block owns a strip, and a thread one bucket of a row.
__global__ void __launch_bounds__(kThreads) plain_list_kernel(ListJob job) {
  static_assert(kThreads == kWarpSize * kShortlist);
  const StripRows rows(job, blockIdx.x);
  const unsigned place = rows.first + threadIdx.x / kShortlist;
  if (place >= rows.size) return;  // all the lanes of a row
  std::int32_t best = kNoListKey;
  std::uint32_t total = 0;
  for (unsigned other = threadIdx.x % kShortlist; other < rows.size; other += kShortlist) {
    const std::int32_t product =
        code_product(rows.own + place * job.width, rows.others + other * job.width, job.width);
    total += list_weight(other) * product;
    best = list_key(product, other) > best ? list_key(product, other) : best;
  }
  job.listings[rows.start + place].keys[rows.side][threadIdx.x % kShortlist] = best;
  total = lanes_sum<kShortlist>(total);
  if (threadIdx.x % kShortlist == 0) rows.totals[place] = total;
}

/// A block owns a strip, and eight threads a row, whose products must add up to its product with
/// the other side's sum. If they do not, the wave's first factor gets a minus sign, so that one
/// copy brings the host everything.
__global__ void __launch_bounds__(kThreads) check_lists_kernel(ListJob job) {
  constexpr unsigned kLanes = kThreads / kWarpSize;
  const StripRows rows(job, blockIdx.x);
  const unsigned place = rows.first + threadIdx.x / kLanes;
  if (place >= rows.size) return;  // all the lanes of a row
  const unsigned lane = threadIdx.x % kLanes;
  const std::int8_t* codes = rows.own + place * job.width;
  const std::uint32_t* sums = job.code_sums + (2 * rows.layer + 1 - rows.side) * job.width;
  std::uint32_t expected = 0;
  for (unsigned at = lane; at < job.view.stride; at += kLanes)
    expected += int{codes[at]} * sums[at];
  expected = lanes_sum<kLanes>(expected);
  if (lane == 0 && expected != rows.totals[place])
    atomicOr(reinterpret_cast<unsigned*>(job.listings->factors), 1U << 31);
  if (rows.side == kWordSide) return;
  const std::int32_t own_product = lanes_sum<kLanes>(
      code_product(codes, rows.others + place * job.width, job.width, lane, kLanes));
  if (lane == 0) job.listings[rows.start + place].own_product = own_product;
}

}  // namespace

Shortlister::WorkSpace::WorkSpace(Gpu& gpu, const Room& most)
    : room(most),
      sums(gpu, most.groups, most.stand_ins, most.stride),
      entries(gpu, most.entries),
      starts(gpu, most.layers + 1),
      strips(gpu, most.entries / kWarpSize + most.layers),
      centres(gpu, 2 * most.layers * round_up(most.stride, kListStep)),
      codes(gpu, 2 * most.entries * round_up(most.stride, kListStep)),
      paired(gpu, 4 * first_pair(most.layers, most.entries) * round_up(most.stride, kListStep)),
      totals(gpu, centres.size() + 2 * most.entries),
      listings(gpu, most.entries) {}

bool Shortlister::make_room(const ShortlistTask& task) {
  const SumsView& view = task.view;
  const Wave& wave = task.wave;
  Room room = space_ && space_->room.stride == view.stride ? space_->room : Room{view.stride};
  if (view.groups <= room.groups && view.stand_in_count <= room.stand_ins &&
      wave.entries.size() <= room.entries && wave.layers() <= room.layers) {
    return false;
  }
  // A wave has at most a word of each group. Room for many layers and stand-ins costs little beside
  // that, and spares nearly every job a second allocation.
  const auto grow = [&](std::size_t& size, std::size_t wanted) {
    size = std::max({size, wanted > size ? 2 * wanted : 0, room.entries / 16});
  };
  room.groups = std::max(room.groups, view.groups);
  room.entries = std::max({room.entries, view.groups, wave.entries.size()});
  grow(room.layers, wave.layers());
  grow(room.stand_ins, view.stand_in_count);
  room.layers = std::min(room.layers, room.entries);
  space_.reset();
  space_.emplace(gpu_.in_one_block([&] { return WorkSpace(gpu_, room); }));
  return true;
}

void Shortlister::run(const ShortlistTask& task, std::span<Listing> listings, ThreadTeam& team,
                      const Tuning& tuning) {
  const Wave& wave = task.wave;
  std::vector<Strip> strips;
  for (std::uint32_t layer = 0; layer < wave.layers(); ++layer) {
    for (std::uint32_t first = 0; first < wave.layer(layer).size(); first += kWarpSize)
      strips.push_back({layer, first});
  }
  if (task.kept == ShortlistTask::Kept::kNothing) words_.send(task.view, team);
  const bool is_new = make_room(task);
  WorkSpace& space = *space_;
  const DeviceSumsView view = space.sums.update(task, words_.view(), is_new, team);
  const std::size_t width = round_up(view.stride, std::size_t{kListStep});
  const std::size_t of_layers = 2 * wave.layers() * width;
  gpu_.upload(wave.entries, space.entries.data());
  gpu_.upload(wave.starts, space.starts.data());
  gpu_.upload<Strip>(strips, space.strips.data());
  gpu_.clear(space.totals.data(), of_layers + 2 * wave.entries.size());

  const ListJob job = {view,
                       space.entries.data(),
                       space.starts.data(),
                       space.strips.data(),
                       wave.layers(),
                       strips.size(),
                       first_pair(wave.layers(), wave.entries.size()),
                       static_cast<unsigned>(width),
                       code_length(view.stride),
                       space.centres.data(),
                       space.codes.data(),
                       space.paired.data(),
                       space.totals.data(),
                       space.totals.data() + of_layers,
                       space.listings.data()};
  const auto both_sides = [](std::size_t items, std::size_t in_block) {
    return Grid(dim3(blocks_for(items, in_block), 2), kThreads);
  };
  launch(gpu_, "centring layers", layer_centres_kernel, both_sides(of_layers / 2, kThreads), job);
  launch(gpu_, "coding layers", encode_entries_kernel, both_sides(strips.size(), 1), job);
  if (tuning.screen == ScreenKernel::kCublas) {
    launch(gpu_, "listing plainly", plain_list_kernel, both_sides(strips.size(), 1), job);
  } else {
    launch(gpu_, "listing", fused_list_kernel, both_sides(strips.size(), kWarps), job);
  }
  launch(gpu_, "checking lists", check_lists_kernel, both_sides(strips.size(), 1), job);
  gpu_.download(space.listings.data(), listings);
  if (std::signbit(listings.front().factors[0])) throw DeviceError(kWrongProduct);
}

}  // namespace divgroup::gpu
