#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "backend/simd.hpp"
#include "backend/sum_rows.hpp"
#include "support/large_vector.hpp"
#include "support/thread_team.hpp"

namespace divgroup::cpu {

/// Backend::shortlist. One product serves both sides' lists, and is never stored.
class Shortlister {
 public:
  explicit Shortlister(const Kernels& kernels) : kernels_(kernels) {}

  void run(const ShortlistTask& task, std::span<Listing> listings, ThreadTeam& team);

 private:
  struct Scratch {
    LargeVector<float> values;
    LargeVector<std::uint32_t> quads;
    LargeVector<std::int32_t> tags;
    LargeVector<std::int32_t> best;
  };

  /// Some places of a layer.
  struct Piece {
    std::size_t layer, begin, end;
  };

  void cut(std::size_t length);
  void load(const LayerEntry& entry, Side side, const float* centre, SumRows& rows,
            float* values) const;
  void find_centre(std::size_t layer, Side side, Scratch& scratch);
  void encode(const Piece& piece, Scratch& scratch);
  void pack(const std::int8_t* codes, std::size_t rows, Scratch& scratch) const;
  void list(const Piece& piece, Scratch& scratch);

  /// Each layer's codes are followed by a block of padding.
  [[nodiscard]] std::size_t first_code(std::size_t layer) const {
    return wave_.starts[layer] + layer * kBlockColumns;
  }

  const Kernels& kernels_;
  SumsView view_;
  Wave wave_;
  std::span<Listing> listings_;
  std::size_t width_ = 0;
  std::vector<Piece> pieces_;
  std::vector<float> centres_;
  LargeVector<std::int8_t> codes_[2];
  LargeVector<std::int32_t> corrections_;
  std::vector<Scratch> scratch_;  // for each thread
  std::mutex merging_[64];        // by layer
};

}  // namespace divgroup::cpu
