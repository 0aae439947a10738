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

}  // namespace

DeviceSums::DeviceSums(Gpu& gpu, std::size_t groups, std::size_t stand_ins, std::size_t stride)
    : gpu_(gpu),
      stand_ins_(gpu, stand_ins * stride),
      sums_(gpu, groups * stride),
      replaced_(gpu, 3 * groups) {}

DeviceSumsView DeviceSums::update(const ShortlistTask& task, const DeviceWordsView& words,
                                  bool is_new, ThreadTeam& team) {
  const SumsView& from = task.view;
  const DeviceSumsView view = {words, stand_ins_.data(), sums_.data(), from.stride};
  if (is_new || task.kept != ShortlistTask::Kept::kAllButReplaced ||
      task.replaced.size() > replaced_.size()) {
    const Tick quiet = [](std::uint64_t, std::uint64_t) {};
    upload_staged(gpu_, std::as_bytes(std::span(from.stand_ins, from.stand_in_count * from.stride)),
                  stand_ins_.data(), team, Pulse(quiet, 0));
    upload_staged(gpu_, std::as_bytes(std::span(from.sums, from.groups * from.stride)),
                  sums_.data(), team, Pulse(quiet, 0));
  } else if (!task.replaced.empty()) {
    gpu_.upload(task.replaced, replaced_.data());
    launch(gpu_, "changing sums", replace_rows_kernel, blocks_for(task.replaced.size(), kWarps),
           view, replaced_.data(), task.replaced.size());
  }
  return view;
}

}  // namespace divgroup::gpu
