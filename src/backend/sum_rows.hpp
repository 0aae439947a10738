#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/shortlist.hpp"
#include "backend/simd.hpp"

namespace divgroup::cpu {

/// One thread's way to the rows of a SumsView, which must outlive it.
class SumRows {
 public:
  SumRows(const Kernels& kernels, const SumsView& view) : kernels_(kernels), view_(view) {}

  /// The row stays until two others have been read, and is not worked out again until then.
  const std::int32_t* read(std::uint32_t index) {
    if (view_.holds(index)) return view_.row(index);
    if (recent_[last_] != index) last_ = 1 - last_;
    if (recent_[last_] != index) {
      recent_[last_] = index;
      pair_.resize(2 * view_.stride);
      direction_of(kernels_, view_.words, index, &pair_[last_ * view_.stride]);
    }
    return &pair_[last_ * view_.stride];
  }

  /// At most `most` of the words, evenly spaced. They stay until the next call.
  std::span<const std::int32_t* const> sample(std::span<const std::uint32_t> words,
                                              std::size_t most) {
    const std::size_t size = std::min(words.size(), most);
    const auto word = [&](std::size_t i) { return words[i * words.size() / size]; };
    if (view_.words.in_place != nullptr && room_.size() < size * view_.stride)
      room_.resize(size * view_.stride);
    sample_.resize(size);
    for (std::size_t i = 0; i < size; ++i) {
      if (view_.words.in_place == nullptr) {
        sample_[i] = view_.row(word(i));
        continue;
      }
      view_.prefetch(word(std::min(i + kRowsAhead, size - 1)));
      sample_[i] = direction_of(kernels_, view_.words, word(i), &room_[i * view_.stride]);
    }
    return sample_;
  }

 private:
  const Kernels& kernels_;
  const SumsView& view_;
  std::uint32_t recent_[2] = {kNoWord, kNoWord};
  std::size_t last_ = 0;
  std::vector<std::int32_t> pair_;
  std::vector<std::int32_t> room_;
  std::vector<const std::int32_t*> sample_;
};

}  // namespace divgroup::cpu
