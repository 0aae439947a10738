#include "backend/cpu/shortlist.hpp"

#include <algorithm>
#include <cstring>

#include "support/prefetch.hpp"
#include "support/rounding.hpp"

namespace divgroup::cpu {
namespace {

constexpr std::size_t kSeatsToEncode = 256;

/// Adds `offset` to each byte of a quad, modulo 256.
std::uint32_t shift_codes(std::uint32_t quad, int offset) {
  const std::uint32_t offsets = static_cast<std::uint8_t>(offset) * 0x01010101U;
  return ((quad & 0x7f7f7f7fU) + (offsets & 0x7f7f7f7fU)) ^ ((quad ^ offsets) & 0x80808080U);
}

/// Padding has products of 0, and so its tag is its key.
std::int32_t tag_of(std::size_t place, std::size_t size) {
  return place < size ? list_key(0, place) : kNoListKey;
}

template <class T>
void grow_to(LargeVector<T>& values, std::size_t size) {
  if (values.size() < size) values.resize(size);
}

}  // namespace

void Shortlister::cut(std::size_t length) {
  pieces_.clear();
  for (std::size_t layer = 0; layer < wave_.layers(); ++layer) {
    const std::size_t size = wave_.layer(layer).size();
    for (std::size_t begin = 0; begin < size; begin += length)
      pieces_.push_back({layer, begin, std::min(size, begin + length)});
  }
}

void Shortlister::load(const LayerEntry& entry, Side side, const float* centre, SumRows& rows,
                       float* values) const {
  const DiverseKernels& loops = kernels_.diverse;
  if (side == kWordSide)
    return loops.load_word(rows.read(entry.word), centre, view_.stride, values);
  loops.load_vacancy(rows.read(entry.leaving), view_.sum(entry.group), entry.weight, centre,
                     view_.stride, values);
}

void Shortlister::find_centre(std::size_t layer, Side side, Scratch& scratch) {
  const std::span<const LayerEntry> entries = wave_.layer(layer);
  const std::size_t samples = std::min(entries.size(), kCentreSamples);
  scratch.values.assign(2 * width_, 0);
  const float* zeros = &scratch.values[width_];
  float* centre = &centres_[(2 * layer + side) * width_];
  SumRows rows(kernels_, view_);
  for (std::size_t sample = 0; sample < samples; ++sample) {
    load(entries[sample * entries.size() / samples], side, zeros, rows, scratch.values.data());
    for (std::size_t at = 0; at < view_.stride; ++at) centre[at] += scratch.values[at];
  }
  for (std::size_t at = 0; at < view_.stride; ++at) centre[at] /= static_cast<float>(samples);

  const std::size_t end = first_code(layer) + entries.size();
  std::fill_n(&codes_[side][end * width_], kBlockColumns * width_, 0);
  if (side == kWordSide) std::fill_n(&corrections_[end], kBlockColumns, 0);
}

void Shortlister::encode(const Piece& piece, Scratch& scratch) {
  const std::span<const LayerEntry> entries = wave_.layer(piece.layer);
  const float length = code_length(view_.stride);
  scratch.values.assign(width_, 0);
  SumRows rows(kernels_, view_);
  for (std::size_t place = piece.begin; place < piece.end; ++place) {
    const LayerEntry& ahead = entries[std::min(place + kRowsAhead, piece.end - 1)];
    view_.prefetch(ahead.word);
    prefetch_row(view_.sum(ahead.group), view_.stride);
    Listing& listing = listings_[wave_.starts[piece.layer] + place];
    const std::size_t row = first_code(piece.layer) + place;
    for (const Side side : {kVacancySide, kWordSide}) {
      load(entries[place], side, &centres_[(2 * piece.layer + side) * width_], rows,
           scratch.values.data());
      const Scaled coded = kernels_.diverse.encode(scratch.values.data(), width_, length,
                                                   &codes_[side][row * width_]);
      listing.factors[side] = coded.factor;
      corrections_[row] = -kernels_.code_offset * coded.sum;  // the word's stays
    }
    std::ranges::fill(listing.keys[kWordSide], kNoListKey);
    listing.own_product = kernels_.diverse.code_product(&codes_[kVacancySide][row * width_],
                                                        &codes_[kWordSide][row * width_], width_);
  }
}

void Shortlister::pack(const std::int8_t* codes, std::size_t rows, Scratch& scratch) const {
  const std::size_t quads = view_.stride / 4;
  const int offset = kernels_.code_offset;
  grow_to(scratch.quads, quads * kLanesInPanel);
  std::uint32_t* panel = scratch.quads.data();
  if (rows < kLanesInPanel) std::fill_n(panel, quads * kLanesInPanel, 0);
  for (std::size_t lane = 0; lane < rows; ++lane, codes += width_) {
    for (std::size_t quad = 0; quad < quads; ++quad)
      std::memcpy(&panel[quad * kLanesInPanel + lane], codes + 4 * quad, 4);
  }
  for (std::uint32_t& quad : std::span(panel, quads * kLanesInPanel))
    quad = shift_codes(quad, offset);
}

void Shortlister::list(const Piece& piece, Scratch& scratch) {
  const std::size_t size = wave_.layer(piece.layer).size();
  const std::size_t first = first_code(piece.layer);
  const std::span<Listing> listings = listings_.subspan(wave_.starts[piece.layer], size);
  scratch.tags.resize(size + kLanesInPanel);
  for (std::size_t place = 0; place < scratch.tags.size(); ++place)
    scratch.tags[place] = tag_of(place, size);
  scratch.best.assign((size + kBlockColumns) * kListLanes, kNoListKey);
  const ListColumns columns = {.codes = &codes_[kWordSide][first * width_],
                               .corrections = &corrections_[first],
                               .tags = scratch.tags.data(),
                               .best = scratch.best.data(),
                               .size = size,
                               .width = width_,
                               .quads = view_.stride / 4};
  for (std::size_t begin = piece.begin; begin < piece.end; begin += kLanesInPanel) {
    const std::size_t rows = std::min(kLanesInPanel, piece.end - begin);
    pack(&codes_[kVacancySide][(first + begin) * width_], rows, scratch);
    alignas(64) std::int32_t best[kShortlist * kLanesInPanel];
    std::ranges::fill(best, kNoListKey);
    kernels_.diverse.list({scratch.quads.data(), &scratch.tags[begin], best, rows}, columns);
    for (std::size_t lane = 0; lane < rows; ++lane) {
      for (std::size_t bucket = 0; bucket < kShortlist; ++bucket)
        listings[begin + lane].keys[kVacancySide][bucket] = best[bucket * kLanesInPanel + lane];
    }
  }
  const std::lock_guard lock(merging_[piece.layer % std::size(merging_)]);
  for (std::size_t place = 0; place < size; ++place) {
    std::int32_t* keys = listings[place].keys[kWordSide];
    const std::int32_t* found = &scratch.best[place * kListLanes];
    for (std::size_t bucket = 0; bucket < kShortlist; ++bucket)
      keys[bucket] = std::max({keys[bucket], found[bucket], found[bucket + kShortlist]});
  }
}

void Shortlister::run(const ShortlistTask& task, std::span<Listing> listings, ThreadTeam& team) {
  static_assert(kListLanes == 2 * kShortlist);
  view_ = task.view;
  wave_ = task.wave;
  listings_ = listings;
  width_ = round_up(view_.stride, kSquareSums);
  const std::size_t rows = first_code(wave_.layers());
  for (auto& codes : codes_) grow_to(codes, rows * width_);
  grow_to(corrections_, rows);
  centres_.assign(2 * wave_.layers() * width_, 0);
  scratch_.resize(team.size());

  // Waking the team would take longer than a small wave.
  const auto share = [&](std::size_t tasks, const auto& work) {
    team.run_ranges(tasks, wave_.entries.size() < kLanesInPanel ? tasks : 1,
                    [&](std::size_t begin, std::size_t end, unsigned thread) {
                      for (std::size_t index = begin; index < end; ++index)
                        work(index, scratch_[thread]);
                    });
  };
  share(2 * wave_.layers(), [&](std::size_t index, Scratch& scratch) {
    find_centre(index / 2, static_cast<Side>(index % 2), scratch);
  });
  cut(kSeatsToEncode);
  share(pieces_.size(), [&](std::size_t at, Scratch& scratch) { encode(pieces_[at], scratch); });
  // Each piece ends with a merge of the whole layer, so they are as long as the threads allow.
  cut(round_up(divide_up(wave_.entries.size(), 4 * std::max(team.size(), 2U)), kLanesInPanel));
  share(pieces_.size(), [&](std::size_t at, Scratch& scratch) { list(pieces_[at], scratch); });
}

}  // namespace divgroup::cpu
