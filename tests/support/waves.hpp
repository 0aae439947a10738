#pragma once

#include <utility>
#include <vector>

#include "backend/backend.hpp"
#include "support/random.hpp"
#include "support/thread_team.hpp"
#include "tests/support/device_matrices.hpp"

namespace divgroup::test {

/// Layers of these sizes, over random rows and sums. With few levels, most products tie.
struct RandomWave {
  RandomWave(const std::vector<std::uint32_t>& sizes, std::size_t row_stride, int levels = 1000)
      : stride(row_stride), starts(1) {
    for (const std::uint32_t size : sizes) starts.push_back(starts.back() + size);
    const std::uint32_t count = starts.back();
    const auto value = [&] {
      return (static_cast<int>(random.below(2 * levels + 1)) - levels) * ((1 << 30) / (levels + 1));
    };
    for (std::size_t at = 0; at < count * stride; ++at) {
      words.push_back(value());
      sums.push_back(std::int64_t{value()} * 77);
    }
    for (std::size_t at = 0; at < 2 * stride; ++at) stand_ins.push_back(value());
    for (std::uint32_t at = 0; at < count; ++at) {
      entries.push_back(
          {count - 1 - at, any_row(), at, 0.3F * static_cast<float>(random.below(3))});
    }
  }

  std::uint32_t any_row() { return static_cast<std::uint32_t>(random.below(starts.back() + 2)); }

  [[nodiscard]] SumsView view() const {
    return {vectors != nullptr ? directions_of(*vectors) : Directions{stride, words.data()},
            stand_ins.data(),
            sums.data(),
            entries.size(),
            2,
            entries.size(),
            stride};
  }

  std::vector<Listing> on(Backend& backend, ShortlistTask::Kept kept = {},
                          std::span<const Replacement> replaced = {}) const {
    std::vector<Listing> listings(entries.size());
    ThreadTeam team(3);
    backend.shortlist({view(), {entries, starts}, kept, replaced}, listings, team);
    return listings;
  }

  Random random{1};
  std::size_t stride;
  std::vector<std::uint32_t> starts;
  std::vector<std::int32_t> words;
  const Vectors* vectors = nullptr;  ///< If set, its rows are the words.
  std::vector<std::int32_t> stand_ins;
  std::vector<std::int64_t> sums;
  std::vector<LayerEntry> entries;
};

/// Two shards, of which the second runs backwards with gaps. Each has a row of zeros, and in
/// float64 one near the end of its range.
struct TwoShards {
  TwoShards(NumberType first, NumberType second, std::ptrdiff_t rows, std::ptrdiff_t columns)
      : matrices{stored_matrix(first, 5, columns, columns, 1),
                 stored_matrix(second, rows - 5, columns, -columns - 3, 1)} {}

  [[nodiscard]] Vectors in_place() const {
    const MatrixShard shards[] = {{matrices[0].at(matrices[0].bytes.data())},
                                  {matrices[1].at(matrices[1].bytes.data())}};
    return Vectors::in_place(shards);
  }
  [[nodiscard]] Vectors copy() const {
    Vectors vectors(matrices[0].shape.columns);
    for (const StoredMatrix& matrix : matrices) vectors.append(matrix.at(matrix.bytes.data()));
    return vectors;
  }

  std::vector<StoredMatrix> matrices;
};

inline constexpr std::pair<NumberType, NumberType> kShardTypes[] = {
    {NumberType::kFloat16, NumberType::kFloat16},
    {NumberType::kBfloat16, NumberType::kBfloat16},
    {NumberType::kFloat32, NumberType::kFloat32},
    {NumberType::kFloat64, NumberType::kFloat64},
    {NumberType::kFloat64, NumberType::kFloat16}};

}  // namespace divgroup::test
