#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/grouping/device_sums.cuh"
#include "kernels/runtime/staging.hpp"
#include "kernels/runtime/warp.cuh"

namespace divgroup::gpu {
namespace {

/// A warp owns a replacement. Several may be in one group, and integers add up in any order.
__global__ void __launch_bounds__(kThreads)
    replace_rows_kernel(DeviceSumsView view, const Replacement* changes, std::size_t size) {
  if (warp_index() >= size) return;
  const Replacement change = changes[warp_index()];
  for (std::size_t at = lane_index(); at < view.stride; at += kWarpSize) {
    const std::int64_t step =
        std::int64_t{row_value(view, change.coming, at)} - row_value(view, change.leaving, at);
    atomicAdd(reinterpret_cast<unsigned long long*>(view.sums + change.group * view.stride + at),
              static_cast<unsigned long long>(step));
  }
}

template <class T>
void upload_rows(const Gpu& gpu, DeviceArray<T>& to, std::span<const T> values, ThreadTeam& team) {
  const Tick quiet = [](std::uint64_t, std::uint64_t) {};
  to.reserve(values.size());
  upload_staged(gpu, std::as_bytes(values), to.data(), team, Pulse(quiet, 0));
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

}  // namespace

template <class Write>
void DeviceSums::send_in_pieces(std::size_t rows, std::size_t row_bytes, ThreadTeam& team,
                                const Write& write) {
  words_.reserve(rows * row_bytes);
  const std::size_t most = std::min(rows, piece_bytes_ / row_bytes + 1);
  std::vector<std::byte> piece(most * row_bytes);
  for (std::size_t first = 0; first < rows; first += most) {
    const std::size_t size = std::min(most, rows - first);
    team.run_ranges(size, most / 16 + 1, [&](std::size_t at, std::size_t end, unsigned) {
      std::memset(&piece[at * row_bytes], 0, (end - at) * row_bytes);
      for (; at < end; ++at) write(first + at, &piece[at * row_bytes]);
    });
    gpu_.upload<std::byte>({piece.data(), size * row_bytes}, words_.data() + first * row_bytes);
  }
}

void DeviceSums::send_in_own_type(const SumsView& from, ThreadTeam& team) {
  const Directions& words = from.words;
  const MatrixView& model = words.in_place->shards.front();
  const std::size_t row_bytes = model.columns * size_of(model.type);
  std::vector<double> scales(from.word_count);
  send_in_pieces(from.word_count, row_bytes, team, [&](std::size_t row, std::byte* to) {
    if (Directions::is_plain(words.lengths[row])) {
      std::memcpy(to, words.in_place->row(row).data, row_bytes);
      scales[row] = RowLength{words.lengths[row]}.scale();
    } else if (words.lengths[row] != 0) {  // near the ends of float64, which no other type reaches
      write_direction_as<double>(words, row, model.columns, to);
      scales[row] = 1;
    }
  });
  scales_.assign(scales);
  view_.words = {words_.data(), model.type, from.word_count, model.columns,
                 static_cast<std::ptrdiff_t>(model.columns)};
  view_.scales = scales_.data();
}

void DeviceSums::send_words(const SumsView& from, ThreadTeam& team) {
  const Directions& words = from.words;
  view_ = {};
  view_.words.rows = from.word_count;
  view_.stride = from.stride;
  if (words.in_place == nullptr) {
    upload_rows(gpu_, words_, std::as_bytes(std::span(words.held, from.word_count * from.stride)),
                team);
  } else {
    const std::vector<MatrixView>& shards = words.in_place->shards;
    const auto as_first = [&](const MatrixView& shard) { return shard.type == shards[0].type; };
    if (!shards.empty() && std::ranges::all_of(shards, as_first))
      return send_in_own_type(from, team);
    send_in_pieces(from.word_count, from.stride * sizeof(std::int32_t), team,
                   [&](std::size_t row, std::byte* to) {
                     if (words.lengths[row] != 0)
                       write_direction_as<std::int32_t>(words, row, from.stride, to);
                   });
  }
  view_.directions = reinterpret_cast<const std::int32_t*>(words_.data());
}

const DeviceSumsView& DeviceSums::update(const ShortlistTask& task, ThreadTeam& team) {
  using enum ShortlistTask::Kept;
  const SumsView& from = task.view;
  if (task.kept == kNothing) send_words(from, team);
  if (task.kept != kAllButReplaced) {
    upload_rows(gpu_, stand_ins_, {from.stand_ins, from.stand_in_count * from.stride}, team);
    upload_rows(gpu_, sums_, {from.sums, from.groups * from.stride}, team);
    view_.stand_ins = stand_ins_.data();
    view_.sums = sums_.data();
  } else if (!task.replaced.empty()) {
    replaced_.assign(task.replaced);
    launch(gpu_, "changing sums", replace_rows_kernel, blocks_for(task.replaced.size(), kWarps),
           view_, replaced_.data(), task.replaced.size());
  }
  return view_;
}

}  // namespace divgroup::gpu
