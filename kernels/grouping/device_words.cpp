#include "kernels/grouping/device_words.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/runtime/staging.hpp"
#include "kernels/sampling/device_matrix.hpp"

namespace divgroup::gpu {
namespace {

/// `write(row, to)` gives each row's bytes, which start as zeros.
template <class Write>
void upload_written(const Gpu& gpu, std::size_t rows, std::size_t row_bytes, std::byte* to,
                    ThreadTeam& team, const Write& write) {
  const Tick quiet = [](std::uint64_t, std::uint64_t) {};
  const auto fill = [&](std::size_t first, std::size_t count, std::byte* bytes) {
    std::memset(bytes, 0, count * row_bytes);
    for (std::size_t at = 0; at < count; ++at) write(first + at, bytes + at * row_bytes);
  };
  upload_staged(gpu, rows, row_bytes, fill, to, team, Pulse(quiet, 0));
}

/// Writes `count` values of a row's direction, as numbers of type T.
template <class T>
void write_direction_as(const Directions& words, std::size_t row, std::size_t count,
                        std::byte* to) {
  words.work_out(row, [&](const auto& direction) {
    for (std::size_t at = 0; at < count; ++at) {
      const T value = direction(at);
      std::memcpy(to + at * sizeof value, &value, sizeof value);
    }
  });
}

/// Such a row is near the ends of float64, which no other type reaches. A scale is not enough to
/// give its direction.
bool is_extreme_length(double length) { return length != 0 && !Directions::is_plain(length); }

/// An extreme row is sent as its direction.
std::vector<double> scales_of_words(const SumsView& from) {
  std::vector<double> scales;
  scales.reserve(from.word_count);
  for (const double length : std::span(from.words.lengths, from.word_count))
    scales.push_back(is_extreme_length(length) ? 1 : RowLength{length}.scale());
  return scales;
}

}  // namespace

std::byte* DeviceWords::make_room(bool with_scales, std::size_t row_bytes) {
  const std::size_t scale_bytes = with_scales ? view_.size * sizeof(double) : 0;
  memory_.reserve(scale_bytes + view_.size * row_bytes);
  return memory_.data() + scale_bytes;
}

void DeviceWords::point_to_gpu(const SumsView& from) {
  const RowsInPlace& rows = *from.words.in_place;
  auto* chosen =
      reinterpret_cast<std::uint32_t*>(make_room(true, rows.chosen ? sizeof(std::uint32_t) : 0));
  if (rows.chosen) {
    gpu_.upload<std::uint32_t>(*rows.chosen, chosen);
    view_.rows = chosen;
  }
  const DeviceMatrix& matrix = *rows.gpu_matrix();
  view_.matrix = matrix.view;
  wait_for_writer(gpu_, matrix);
}

void DeviceWords::send_in_own_type(const SumsView& from, ThreadTeam& team) {
  const Directions& words = from.words;
  const MatrixView& model = words.in_place->shards.front();
  const std::size_t row_bytes = model.columns * size_of(model.type);
  std::byte* rows = make_room(true, row_bytes);
  upload_written(gpu_, view_.size, row_bytes, rows, team, [&](std::size_t row, std::byte* to) {
    if (is_extreme_length(words.lengths[row])) {
      write_direction_as<double>(words, row, model.columns, to);
    } else if (words.lengths[row] != 0) {
      std::memcpy(to, words.in_place->row(row).data, row_bytes);
    }
  });
  view_.matrix = {rows, model.type, view_.size, model.columns,
                  static_cast<std::ptrdiff_t>(model.columns)};
}

void DeviceWords::send(const SumsView& from, ThreadTeam& team) {
  const Directions& words = from.words;
  view_ = {};
  view_.size = from.word_count;
  const auto are_alike = [](const std::vector<MatrixView>& shards) {
    const auto as_first = [&](const MatrixView& shard) { return shard.type == shards[0].type; };
    return !shards.empty() && std::ranges::all_of(shards, as_first);
  };
  if (words.in_place == nullptr || !are_alike(words.in_place->shards)) {
    const std::size_t row_bytes = from.stride * sizeof(std::int32_t);
    std::byte* rows = make_room(false, row_bytes);
    upload_written(gpu_, view_.size, row_bytes, rows, team, [&](std::size_t row, std::byte* to) {
      std::memmove(to, words.of(row, reinterpret_cast<std::int32_t*>(to)), row_bytes);
    });
    view_.directions = reinterpret_cast<const std::int32_t*>(rows);
    return;
  }
  if (words.in_place->gpu_matrix() != nullptr &&
      std::ranges::none_of(std::span(words.lengths, view_.size), is_extreme_length)) {
    point_to_gpu(from);
  } else {
    send_in_own_type(from, team);
  }
  auto* scales = reinterpret_cast<double*>(memory_.data());
  gpu_.upload<double>(scales_of_words(from), scales);
  view_.scales = scales;
}

}  // namespace divgroup::gpu
