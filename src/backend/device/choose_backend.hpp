#pragma once

#include <functional>
#include <memory>

#include "backend/backend.hpp"
#include "backend/cross_check.hpp"
#include "divgroup/execution.hpp"

namespace divgroup {

/// The size of a job. Work is in multiply-adds of one CPU core. Entropy scans have no products: the
/// CPU's take O(V).
struct JobSize {
  double products = 0;  ///< Its matrix products, which a GPU would take over.
  double serial = 0;    ///< What stays on the host either way, for each thread.
  double waits = 0;     ///< How often the host would wait for a GPU.
  double bytes = 0;     ///< What would be copied to it and back.
};

/// Whether `auto` should start a GPU: if the CPU would spend longer on the products than on
/// starting it, waiting for it and copying, and they would be a fifth of its time.
bool worth_a_gpu(const JobSize& size, unsigned threads);

/// The back end that `execution` asks for, with the CPU for `auto`.
std::unique_ptr<Backend> choose_backend(const Execution& execution);

/// The same, but `auto` gives a large job a GPU that passes the job's check.
std::unique_ptr<Backend> choose_backend(const Execution& execution, const JobSize& size,
                                        CrossCheck& check);

/// The same for a matrix on a GPU: that GPU's back end, which `auto` checks first.
std::unique_ptr<Backend> backend_holding(const DeviceMatrix& matrix, const Execution& execution,
                                         CrossCheck& check);

/// One of the last two, by where the vectors lie.
std::unique_ptr<Backend> choose_backend(const Execution& execution, const Vectors& vectors,
                                        const JobSize& size, CrossCheck& check);

/// What `auto` does with a large job: it uses the back end from `make_gpu` if that starts, agrees
/// with the CPU on a tiny problem and does not fail later. Otherwise it uses the CPU, with a
/// warning.
std::unique_ptr<Backend> trusted_gpu_or_cpu(
    const Execution& execution, CrossCheck& check,
    const std::function<std::unique_ptr<Backend>()>& make_gpu);

}  // namespace divgroup
