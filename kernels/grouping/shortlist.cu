#include "kernels/grouping/shortlist.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernels/runtime/mma.cuh"
#include "kernels/runtime/staging.hpp"
#include "kernels/runtime/warp.cuh"

namespace divgroup::gpu {
namespace {

static_assert(kSquareSums == kWarpSize && kShortlist == 8);

/// Four lanes read this many codes of a row at once.
constexpr unsigned kListStep = 4 * sizeof(int4);

/// A warp owns a replacement. Several may be in one group, and integers add up in any order.
__global__ void __launch_bounds__(kThreads)
    replace_rows_kernel(SumsView view, std::int64_t* sums, const Replacement* changes,
                        std::size_t size) {
  if (warp_index() >= size) return;
  const Replacement change = changes[warp_index()];
  for (std::size_t at = lane_index(); at < view.stride; at += kWarpSize) {
    const std::int64_t step =
        std::int64_t{view.row(change.coming)[at]} - view.row(change.leaving)[at];
    atomicAdd(reinterpret_cast<unsigned long long*>(sums + change.group * view.stride + at),
              static_cast<unsigned long long>(step));
  }
}

/// In every kernel that takes one, blockIdx.y is the side.
struct ListJob {
  SumsView view;
  const LayerEntry* entries;
  const std::uint32_t* starts;
  const Shortlister::Strip* strips;
  std::size_t layers;
  std::size_t strip_count;
  unsigned width;
  float length;
  float* centres;            ///< [layer][side][width]
  std::int8_t* codes;        ///< [side][entry][width]
  std::uint32_t* code_sums;  ///< [layer][side][width], modulo 2^32 as the rest.
  std::uint32_t* totals;     ///< Of each row's products: [side][entry].
  std::uint32_t* wrong_products;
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
        totals(job.totals + side * std::size_t{job.starts[job.layers]} + start) {}

  Side side;
  std::size_t layer;
  unsigned first, start, size;
  std::int8_t* own;
  const std::int8_t* others;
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
        side_value(job.view, entries[sample * size / samples], static_cast<Side>(blockIdx.y), at);
  job.centres[(2 * layer + blockIdx.y) * job.width + at] = sum / static_cast<float>(samples);
}

/// A block owns a strip, and a warp takes a row at a time.
__global__ void __launch_bounds__(kThreads) encode_entries_kernel(ListJob job) {
  const StripRows rows(job, blockIdx.x);
  const std::size_t of_side = (2 * rows.layer + rows.side) * job.width;
  for (unsigned place = rows.first + threadIdx.x / kWarpSize;
       place < rows.size && place < rows.first + kWarpSize; place += kWarps) {
    const LayerEntry entry = job.entries[rows.start + place];
    const auto value = [&](unsigned at) {
      return at < job.view.stride
                 ? side_value(job.view, entry, rows.side, at) - job.centres[of_side + at]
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
      const std::int8_t code = rows.own[place * job.width + at] = code_of(value(at), factor);
      atomicAdd(&job.code_sums[of_side + at], static_cast<unsigned>(int{code}));
    }
    if (lane_index() == 0) job.listings[rows.start + place].factors[rows.side] = factor;
  }
}

/// A warp owns a strip of 32 rows, and meets 32 of the other side's at a time. An mma leaves a lane
/// the columns 2 t and 2 t + 1 of eight, which are two buckets, so its maxima stay in its
/// registers. A lane's 16 codes stand for other dimensions than the instruction's, alike on both
/// sides.
__global__ void __launch_bounds__(kThreads) fused_list_kernel(ListJob job) {
  if (warp_index() >= job.strip_count) return;  // the whole warp
  const StripRows rows(job, warp_index());
  const unsigned g = lane_index() / 4;
  const unsigned t = lane_index() % 4;
  const auto piece = [&](const std::int8_t* codes, unsigned place, unsigned at) {
    return place < rows.size ? reinterpret_cast<const int4*>(codes + place * job.width + at)[t]
                             : int4{};
  };
  std::int32_t best[4][2];  // [eight of rows][bucket]
  std::uint32_t totals[4] = {};
  for (auto& pair : best) pair[0] = pair[1] = kNoListKey;

  for (unsigned column = 0; column < rows.size; column += kWarpSize) {
    int products[2][4][4] = {};  // [sixteen of rows][eight of columns]
    for (unsigned at = 0; at < job.width; at += kListStep) {
      int4 a[4];
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) a[i] = piece(rows.own, rows.first + 8 * i + g, at);
#pragma unroll
      for (unsigned j = 0; j < 4; ++j) {
        const int4 b = piece(rows.others, column + 8 * j + g, at);
#pragma unroll
        for (unsigned i = 0; i < 4; i += 2) {
          mma(products[i / 2][j], {a[i].x, a[i + 1].x, a[i].y, a[i + 1].y}, {b.x, b.y});
          mma(products[i / 2][j], {a[i].z, a[i + 1].z, a[i].w, a[i + 1].w}, {b.z, b.w});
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
      totals[i] += product;
      best[i][odd] = key > best[i][odd] ? key : best[i][odd];
    }
  }
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) {
    totals[i] += __shfl_xor_sync(kAllLanes, totals[i], 1);
    totals[i] += __shfl_xor_sync(kAllLanes, totals[i], 2);
    const unsigned place = rows.first + 8 * i + g;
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
  if (place >= rows.size) return;
  std::int32_t best = kNoListKey;
  std::uint32_t total = 0;
  for (unsigned other = threadIdx.x % kShortlist; other < rows.size; other += kShortlist) {
    const std::int32_t product =
        code_product(rows.own + place * job.width, rows.others + other * job.width, job.width);
    total += product;
    best = list_key(product, other) > best ? list_key(product, other) : best;
  }
  job.listings[rows.start + place].keys[rows.side][threadIdx.x % kShortlist] = best;
  atomicAdd(&rows.totals[place], total);
}

/// A thread owns a row, whose products must add up to its product with the other side's sum.
__global__ void __launch_bounds__(kThreads) check_lists_kernel(ListJob job) {
  if (warp_index() >= job.strip_count) return;
  const StripRows rows(job, warp_index());
  const unsigned place = rows.first + lane_index();
  if (place >= rows.size) return;
  const std::int8_t* codes = rows.own + place * job.width;
  const std::uint32_t* sums = job.code_sums + (2 * rows.layer + 1 - rows.side) * job.width;
  std::uint32_t expected = 0;
  for (unsigned at = 0; at < job.view.stride; ++at) expected += int{codes[at]} * sums[at];
  if (expected != rows.totals[place]) atomicAdd(job.wrong_products, 1U);
  if (rows.side == kWordSide) return;
  job.listings[rows.start + place].own_product =
      code_product(codes, rows.others + place * job.width, job.width);
}

template <class T>
void upload_rows(const Gpu& gpu, DeviceArray<T>& to, std::span<const T> values, ThreadTeam& team) {
  const Tick quiet = [](std::uint64_t, std::uint64_t) {};
  to.reserve(values.size());
  upload_staged(gpu, std::as_bytes(values), to.data(), team, Pulse(quiet, 0));
}

}  // namespace

SumsView Shortlister::update_sums(const ShortlistTask& task, ThreadTeam& team) {
  using enum ShortlistTask::Kept;
  SumsView view = task.view;
  if (task.kept == kNothing)
    upload_rows(gpu_, words_, {view.words, view.word_count * view.stride}, team);
  if (task.kept != kAllButReplaced) {
    upload_rows(gpu_, stand_ins_, {view.stand_ins, view.stand_in_count * view.stride}, team);
    upload_rows(gpu_, sums_, {view.sums, view.groups * view.stride}, team);
  }
  view.words = words_.data();
  view.stand_ins = stand_ins_.data();
  view.sums = sums_.data();
  if (task.kept == kAllButReplaced && !task.replaced.empty()) {
    replaced_.assign(task.replaced);
    launch(gpu_, "changing sums", replace_rows_kernel, blocks_for(task.replaced.size(), kWarps),
           view, sums_.data(), replaced_.data(), task.replaced.size());
  }
  return view;
}

void Shortlister::run(const ShortlistTask& task, std::span<Listing> listings, ThreadTeam& team,
                      const Tuning& tuning) {
  const Wave& wave = task.wave;
  std::vector<Strip> strips;
  for (std::uint32_t layer = 0; layer < wave.layers(); ++layer) {
    for (std::uint32_t first = 0; first < wave.layer(layer).size(); first += kWarpSize)
      strips.push_back({layer, first});
  }
  const SumsView view = update_sums(task, team);
  const std::size_t width = round_up(view.stride, std::size_t{kListStep});
  const std::size_t of_layers = 2 * wave.layers() * width;
  const std::size_t rows = 2 * wave.entries.size();
  entries_.assign(wave.entries);
  starts_.assign(wave.starts);
  strips_.assign(strips);
  centres_.reserve(of_layers);
  codes_.reserve(rows * width);
  totals_.reserve(of_layers + rows + 1);
  listings_.reserve(listings.size());
  gpu_.clear(totals_.data(), of_layers + rows + 1);

  const ListJob job = {view,
                       entries_.data(),
                       starts_.data(),
                       strips_.data(),
                       wave.layers(),
                       strips.size(),
                       static_cast<unsigned>(width),
                       code_length(view.stride),
                       centres_.data(),
                       codes_.data(),
                       totals_.data(),
                       totals_.data() + of_layers,
                       totals_.data() + of_layers + rows,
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
  if (gpu_.fetch(job.wrong_products, 1).front() != 0) throw DeviceError(kWrongProduct);
  gpu_.download(listings_.data(), listings);
}

}  // namespace divgroup::gpu
