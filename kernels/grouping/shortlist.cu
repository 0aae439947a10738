#include "kernels/grouping/shortlist.hpp"

#include <cmath>
#include <cstdint>
#include <cub/warp/warp_reduce.cuh>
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
  std::uint32_t* code_sums;  ///< [layer][side][width], modulo 2^32 as the rest.
  std::uint32_t* totals;     ///< Of each row's products: [side][entry].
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
    squares = warp_sum(squares);
    const float factor = code_factor(squares, warp_max(largest), job.length);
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
    int sum = 0;
    for (unsigned place = rows.first; place < rows.size && place < rows.first + kWarpSize; ++place)
      sum += rows.own[place * job.width + at];
    atomicAdd(&job.code_sums[of_side + at], static_cast<unsigned>(sum));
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
      totals[i] += place < rows.size ? product : 0;
      best[i][odd] = key > best[i][odd] ? key : best[i][odd];
    }
  }
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) {
    totals[i] += __shfl_xor_sync(kAllLanes, totals[i], 1);
    totals[i] += __shfl_xor_sync(kAllLanes, totals[i], 2);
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
  using Reduce = cub::WarpReduce<std::uint32_t, kShortlist>;
  __shared__ Reduce::TempStorage storage[kWarpSize];
  const StripRows rows(job, blockIdx.x);
  const unsigned place = rows.first + threadIdx.x / kShortlist;
  if (place >= rows.size) return;  // all the lanes of a row
  std::int32_t best = kNoListKey;
  std::uint32_t total = 0;
  for (unsigned other = threadIdx.x % kShortlist; other < rows.size; other += kShortlist) {
    const std::int32_t product =
        code_product(rows.own + place * job.width, rows.others + other * job.width, job.width);
    total += product;
    best = list_key(product, other) > best ? list_key(product, other) : best;
  }
  job.listings[rows.start + place].keys[rows.side][threadIdx.x % kShortlist] = best;
  total =
      Reduce(storage[threadIdx.x / kShortlist]).Reduce(total, [](std::uint32_t a, std::uint32_t b) {
        return a + b;
      });
  if (threadIdx.x % kShortlist == 0) rows.totals[place] = total;
}

/// A thread owns a row, whose products must add up to its product with the other side's sum. If
/// they do not, the wave's first factor gets a minus sign, so that one copy brings the host
/// everything.
__global__ void __launch_bounds__(kThreads) check_lists_kernel(ListJob job) {
  if (warp_index() >= job.strip_count) return;
  const StripRows rows(job, warp_index());
  const unsigned place = rows.first + lane_index();
  if (place >= rows.size) return;
  const std::int8_t* codes = rows.own + place * job.width;
  const std::uint32_t* sums = job.code_sums + (2 * rows.layer + 1 - rows.side) * job.width;
  std::uint32_t expected = 0;
  for (unsigned at = 0; at < job.view.stride; ++at) expected += int{codes[at]} * sums[at];
  if (expected != rows.totals[place])
    atomicOr(reinterpret_cast<unsigned*>(job.listings->factors), 1U << 31);
  if (rows.side == kWordSide) return;
  job.listings[rows.start + place].own_product =
      code_product(codes, rows.others + place * job.width, job.width);
}

}  // namespace

void Shortlister::run(const ShortlistTask& task, std::span<Listing> listings, ThreadTeam& team,
                      const Tuning& tuning) {
  const Wave& wave = task.wave;
  std::vector<Strip> strips;
  for (std::uint32_t layer = 0; layer < wave.layers(); ++layer) {
    for (std::uint32_t first = 0; first < wave.layer(layer).size(); first += kWarpSize)
      strips.push_back({layer, first});
  }
  const DeviceSumsView& view = sums_.update(task, team);
  const std::size_t width = round_up(view.stride, std::size_t{kListStep});
  const std::size_t of_layers = 2 * wave.layers() * width;
  const std::size_t rows = 2 * wave.entries.size();
  const std::size_t pairs = first_pair(wave.layers(), wave.entries.size());
  entries_.assign(wave.entries);
  starts_.assign(wave.starts);
  strips_.assign(strips);
  centres_.reserve(of_layers);
  codes_.reserve(rows * width);
  paired_.reserve(4 * pairs * width);
  totals_.reserve(of_layers + rows);
  listings_.reserve(listings.size());
  gpu_.clear(totals_.data(), of_layers + rows);

  const ListJob job = {view,
                       entries_.data(),
                       starts_.data(),
                       strips_.data(),
                       wave.layers(),
                       strips.size(),
                       pairs,
                       static_cast<unsigned>(width),
                       code_length(view.stride),
                       centres_.data(),
                       codes_.data(),
                       paired_.data(),
                       totals_.data(),
                       totals_.data() + of_layers,
                       listings_.data()};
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
  launch(gpu_, "checking lists", check_lists_kernel, both_sides(strips.size(), kWarps), job);
  gpu_.download(listings_.data(), listings);
  if (std::signbit(listings.front().factors[0])) throw DeviceError(kWrongProduct);
}

}  // namespace divgroup::gpu
