#include "divgroup/batch.hpp"

#include <nanobind/stl/array.h>

#include <bit>

#include "bindings.hpp"
#include "conversions.hpp"

namespace divgroup::python {
namespace {

/// An array on any device: its address, the name of its type, its shape, and strides in elements.
template <std::size_t Rank>
using Layout = std::tuple<std::uintptr_t, std::string, std::array<std::size_t, Rank>,
                          std::array<std::ptrdiff_t, Rank>>;

/// The arguments of one call. Python keeps the arrays alive.
class BatchCall {
 public:
  /// `firsts` is of int64, without gaps.
  BatchCall(const Layout<3>& batch, std::size_t limit, const std::optional<Layout<2>>& mask,
            std::optional<std::int64_t> first, const std::optional<Layout<1>>& firsts,
            bool isolated, std::string_view metric, const std::optional<Layout<2>>& scores,
            std::optional<double> diversity)
      : batch_(batch_at(batch)),
        options_{.limit = limit,
                 .metric = parse_choice<Metric>(metric, "metric="),
                 .diversity = diversity} {
    if (mask) options_.mask = mask_at(*mask);
    if (scores) options_.scores = matrix_at(*scores);
    if (first) options_.first = *first;
    if (firsts) options_.first = positions_at(*firsts);
    if (isolated) options_.first = Isolated{};
  }

  void run(std::uintptr_t picks, const Execution& execution) const {
    farthest_first_batch(batch_, options_, picks_at(picks), execution);
  }

  [[nodiscard]] std::size_t work_bytes() const { return batch_work_bytes(batch_, options_); }

  void queue(std::uintptr_t picks, std::uintptr_t stream, std::uintptr_t work,
             std::size_t bytes) const {
    farthest_first_batch_on_gpu(batch_, options_, picks_at(picks),
                                {std::bit_cast<void*>(stream), std::bit_cast<void*>(work), bytes});
  }

 private:
  static BatchView batch_at(const Layout<3>& layout) {
    const auto& [address, type, shape, strides] = layout;
    return {std::bit_cast<const void*>(address),
            parse_choice<NumberType>(type),
            shape[0],
            shape[1],
            shape[2],
            strides[0],
            strides[1],
            strides[2]};
  }

  static MaskView mask_at(const Layout<2>& layout) {
    const auto& [address, type, shape, strides] = layout;
    return {std::bit_cast<const std::uint8_t*>(address), shape[0], shape[1], strides[0],
            strides[1]};
  }

  static MatrixView matrix_at(const Layout<2>& layout) {
    const auto& [address, type, shape, strides] = layout;
    return {std::bit_cast<const void*>(address),
            parse_choice<NumberType>(type),
            shape[0],
            shape[1],
            strides[0],
            strides[1]};
  }

  static Values<std::int64_t> positions_at(const Layout<1>& layout) {
    const auto& [address, type, shape, strides] = layout;
    return {std::bit_cast<const std::int64_t*>(address), shape[0]};
  }

  [[nodiscard]] std::span<std::int64_t> picks_at(std::uintptr_t address) const {
    return {std::bit_cast<std::int64_t*>(address), batch_.items * options_.limit};
  }

  BatchView batch_;
  BatchOptions options_;
};

}  // namespace

void bind_batch(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<BatchCall>(module, "BatchCall")
      .def(nb::init<const Layout<3>&, std::size_t, const std::optional<Layout<2>>&,
                    std::optional<std::int64_t>, const std::optional<Layout<1>>&, bool,
                    std::string_view, const std::optional<Layout<2>>&, std::optional<double>>(),
           "batch"_a, "limit"_a, "mask"_a.none(), "first"_a.none(), "firsts"_a.none(), "isolated"_a,
           "metric"_a, "scores"_a.none(), "diversity"_a.none())
      .def("run", &BatchCall::run, ReleasesGil())
      .def("work_bytes", &BatchCall::work_bytes, ReleasesGil())
      .def("queue", &BatchCall::queue, ReleasesGil());
}

}  // namespace divgroup::python
