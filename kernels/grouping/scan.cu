#include "kernels/grouping/scan.hpp"

#include <algorithm>
#include <cstdint>

#include "kernels/runtime/warp.cuh"

namespace divgroup::gpu {
namespace {

constexpr unsigned kLanesPerWord = 8;
constexpr unsigned kWordsPerBlock = kThreads / kLanesPerWord;
constexpr unsigned kPartnersPerTile = 1024;

/// Few partners pass the screen, so a word's threads test this many without a branch.
constexpr unsigned kPartnersPerRun = 16 * kLanesPerWord;

/// Enough to fill a large GPU many times over, and few enough for a lively progress bar.
constexpr std::size_t kWordsPerLaunch = std::size_t{1} << 17;
constexpr std::size_t kBytesPerWord =
    sizeof(std::uint64_t) + sizeof(std::uint32_t) + sizeof(Nomination);

/// The numbers that decide whether a partner is worth three logarithms.
struct Thresholds {
  std::int64_t count;
  std::int64_t rest;
};

/// Only a group with over a third of the tokens can gain by losing load, which the argument in
/// WordSearch does not cover. Its partners pass every screen. They screen out no others, because a
/// partner with no lower count and no lower rest is in a group as heavy.
__device__ Thresholds thresholds_of(const Partner& partner, std::uint64_t total) {
  if (partner.count + partner.rest > total / 3) return {-1, -1};
  return {static_cast<std::int64_t>(partner.count), static_cast<std::int64_t>(partner.rest)};
}

/// One thread's search for a word's best operation, among partners that come by rising count.
///
/// A partner gains only if its count is below the word's, and gains less the higher its count and
/// rest are. So one whose rest is no lower than an earlier partner's cannot beat that partner. The
/// margin of twice rounding_slack() makes this true of the computed gains too.
struct WordSearch {
  std::uint64_t count = 0;
  std::uint64_t rest = 0;
  bool assigned = false;
  std::int64_t rest_to_beat = INT64_MAX;
  Nomination best;

  __device__ void try_partner(const Partner& partner, std::uint32_t index, const ScanRules& rules) {
    const double gain = assigned ? trade_gain(count, rest, partner.count, partner.rest)
                                 : place_gain(count, partner, rules);
    if (better({gain, index}, best)) best = {gain, index};
    const auto bar = static_cast<std::int64_t>(partner.rest + 2 * rounding_slack(rules.total));
    if (bar < rest_to_beat) rest_to_beat = bar;
  }
};

__device__ WordSearch start_search(std::uint64_t count, std::uint32_t own_partner,
                                   const Partner* partners, const ScanRules& rules) {
  WordSearch search;
  search.count = count;
  if (own_partner == kNone) return search;
  search.assigned = true;
  search.rest = partners[own_partner].rest;
  search.rest_to_beat = static_cast<std::int64_t>(search.rest);
  if (rules.may_remove) {
    const Nomination removal{remove_gain(count, search.rest, rules.total), kNone};
    if (better(removal, search.best)) search.best = removal;
  }
  return search;
}

struct Better {
  __device__ Nomination operator()(const Nomination& a, const Nomination& b) const {
    return better(b, a) ? b : a;
  }
};

/// A block owns 32 words and streams the partners through shared memory, a tile at a time. Eight
/// threads share a word's pairs. The gains come from the functions that the CPU calls, and better()
/// is a total order on those that gain, so the result does not depend on how the pairs are shared.
__global__ void __launch_bounds__(kThreads)
    nominate_kernel(const std::uint64_t* counts, const std::uint32_t* partner_of, std::size_t words,
                    const Partner* partners, std::size_t partner_count, ScanRules rules,
                    Nomination* nominations) {
  __shared__ std::int64_t tile_counts[kPartnersPerTile];
  __shared__ std::int64_t tile_rests[kPartnersPerTile];

  const unsigned lane = threadIdx.x % kLanesPerWord;
  const unsigned word_in_block = threadIdx.x / kLanesPerWord;
  const std::size_t word = std::size_t{blockIdx.x} * kWordsPerBlock + word_in_block;
  WordSearch search;
  if (word < words) search = start_search(counts[word], partner_of[word], partners, rules);
  const auto count = static_cast<std::int64_t>(search.count);

  for (std::size_t first = 0; first < partner_count; first += kPartnersPerTile) {
    // An assigned word is done once the counts reach its own. The vote also frees the last tile.
    const bool searching = count > 0 && (!search.assigned || partners[first].count < search.count);
    if (__syncthreads_or(searching) == 0) break;

    for (unsigned i = threadIdx.x; i < kPartnersPerTile; i += kThreads) {
      const Thresholds screen = first + i < partner_count
                                    ? thresholds_of(partners[first + i], rules.total)
                                    : Thresholds{INT64_MAX, INT64_MAX};
      tile_counts[i] = screen.count;
      tile_rests[i] = screen.rest;
    }
    __syncthreads();

    if (!searching) continue;
    for (unsigned run = lane; run < kPartnersPerTile; run += kPartnersPerRun) {
      bool promising = false;
      for (unsigned step = 0; step < kPartnersPerRun; step += kLanesPerWord) {
        promising |= tile_rests[run + step] < search.rest_to_beat;
      }
      if (!promising) continue;
      for (unsigned i = run; i < run + kPartnersPerRun; i += kLanesPerWord) {
        if (tile_rests[i] >= search.rest_to_beat || tile_counts[i] >= count) continue;
        search.try_partner(partners[first + i], static_cast<std::uint32_t>(first + i), rules);
      }
    }
  }

  const Nomination best = lanes_fold<kLanesPerWord>(search.best, Better{});
  if (lane == 0 && word < words) nominations[word] = best;
}

/// The partners, and the words of one launch.
struct ScanSpace {
  ScanSpace(Gpu& gpu, std::size_t partner_count, std::size_t words)
      : partners(gpu, partner_count),
        counts(gpu, words),
        partner_of(gpu, words),
        nominations(gpu, words) {}

  DeviceArray<Partner> partners;
  DeviceArray<std::uint64_t> counts;
  DeviceArray<std::uint32_t> partner_of;
  DeviceArray<Nomination> nominations;
};

}  // namespace

std::vector<Nomination> scan(Gpu& gpu, const ScanInput& input, const Tick& tick) {
  const std::size_t words = input.counts.size();
  const auto make_space = [&](std::size_t budget) {
    const std::size_t in_launch = std::max<std::size_t>(budget / kBytesPerWord, 1);
    return gpu.in_one_block([&] { return ScanSpace(gpu, input.partners.size(), in_launch); });
  };
  const ScanSpace space = fit_to_memory(gpu, std::min(words, kWordsPerLaunch) * kBytesPerWord,
                                        make_space, input.partners.size_bytes());
  gpu.upload(input.partners, space.partners.data());

  std::vector<Nomination> nominations(words);
  for (std::size_t first = 0; first < words; first += space.counts.size()) {
    tick(first, words);
    const std::size_t size = std::min(space.counts.size(), words - first);
    gpu.upload(input.counts.subspan(first, size), space.counts.data());
    gpu.upload(input.partner_of.subspan(first, size), space.partner_of.data());
    launch(gpu, "scanning", nominate_kernel, blocks_for(size, kWordsPerBlock), space.counts.data(),
           space.partner_of.data(), size, space.partners.data(), input.partners.size(), input.rules,
           space.nominations.data());
    gpu.download(space.nominations.data(), std::span(nominations).subspan(first, size));
  }
  return nominations;
}

void check_kernels_load() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, nominate_kernel), "loading the kernels");
}

}  // namespace divgroup::gpu
