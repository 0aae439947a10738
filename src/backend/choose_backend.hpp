#pragma once

#include <functional>
#include <memory>

#include "backend/backend.hpp"
#include "divgroup/execution.hpp"

namespace divgroup {

/// The back end that `execution` asks for. `multiply_adds` is the size of the job's matrix
/// products, by which `auto` judges whether to start a GPU. Entropy scans have none: the CPU's take
/// O(V).
std::unique_ptr<Backend> choose_backend(const Execution& execution, double multiply_adds = 0);

/// What `auto` does with a large job: it uses the back end from `make_gpu` if that starts, agrees
/// with the CPU on a tiny problem and does not fail later. Otherwise it uses the CPU, with a
/// warning.
std::unique_ptr<Backend> trusted_gpu_or_cpu(
    const Execution& execution, const std::function<std::unique_ptr<Backend>()>& make_gpu);

}  // namespace divgroup
