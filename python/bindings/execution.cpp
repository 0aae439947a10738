#include "divgroup/execution.hpp"

#include <chrono>

#include "bindings.hpp"
#include "conversions.hpp"

namespace divgroup::python {
namespace {

/// An Execution that calls back into Python. It holds the callables itself, so that the library may
/// copy the callbacks without the GIL.
class PythonExecution : public Execution {
 public:
  PythonExecution(Device on_device, unsigned thread_count, int gpu_index, std::size_t gpu_memory,
                  nb::object progress, nb::object warn, bool poll_signals)
      : Execution{on_device, thread_count, {gpu_index, gpu_memory}},
        progress_(std::move(progress)),
        warn_(std::move(warn)) {
    if (poll_signals || !progress_.is_none()) {
      on_progress = [this](const Progress& now) {
        if (is_due(now)) report(now);
        return true;  // Python stops a call by raising
      };
    }
    on_warning = [this](std::string_view message) {
      const nb::gil_scoped_acquire acquire;
      warn_(to_message(message));
    };
  }
  PythonExecution(const PythonExecution&) = delete;
  PythonExecution& operator=(const PythonExecution&) = delete;

 private:
  using Clock = std::chrono::steady_clock;

  /// Taking the GIL from a busy thread costs 5 ms, so it is done seldom.
  static constexpr std::chrono::milliseconds kInterval{100};

  bool is_due(const Progress& now) {
    const bool new_stage = !progress_.is_none() && now.stage != stage_;
    return new_stage || Clock::now() - last_report_ >= kInterval;
  }

  void report(const Progress& now) {
    const nb::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!progress_.is_none()) progress_(now.stage, now.done, now.total);
    stage_ = now.stage;
    last_report_ = Clock::now();
  }

  nb::object progress_;
  nb::object warn_;
  std::string stage_;
  Clock::time_point last_report_ = Clock::now();
};

}  // namespace

void bind_execution(nb::module_& module) {
  using namespace nb::literals;
  nb::enum_<Device>(module, "Device")
      .value("auto", Device::kAuto)
      .value("cpu", Device::kCpu)
      .value("cuda", Device::kCuda)
      .value("reference", Device::kReference);

  const nb::class_<Execution> base(module, "BaseExecution");
  nb::class_<PythonExecution, Execution>(module, "Execution")
      .def(nb::init<Device, unsigned, int, std::size_t, nb::object, nb::object, bool>(), "device"_a,
           "threads"_a, "gpu"_a, "gpu_memory"_a, "progress"_a.none(), "warn"_a, "poll_signals"_a);
}

}  // namespace divgroup::python
