#include "divgroup/execution.hpp"

#include <bit>
#include <chrono>

#include "bindings.hpp"
#include "conversions.hpp"

namespace divgroup::python {
namespace {

/// An Execution that calls back into Python. It holds the callables itself, so that the library may
/// copy the callbacks without the GIL.
class PythonExecution : public Execution {
 public:
  PythonExecution(std::string_view on_device, unsigned thread_count, int gpu_index,
                  std::size_t gpu_memory, std::uintptr_t stream, nb::object progress,
                  nb::object warn, bool poll_signals)
      : Execution{.device = parse_choice<Device>(on_device, "device="),
                  .threads = thread_count,
                  .gpu = {gpu_index, gpu_memory, std::bit_cast<void*>(stream)},
                  .terms = Terms::kKeywords},
        progress_(std::move(progress)),
        warn_(std::move(warn)) {
    if (poll_signals || !progress_.is_none()) {
      on_progress = [this](const Progress& now) {
        if (is_due(now)) report(now);
        return true;  // Python stops a call by raising
      };
    }
    on_warning = [this](std::string_view message) {
      const GilHeld held;
      call_python(warn_, to_message(message));
    };
    on_note = [this](std::string_view label, std::string_view text) {
      notes_ += Report::Line{std::string(label), std::string(text)}.printed();
    };
  }
  PythonExecution(const PythonExecution&) = delete;
  PythonExecution& operator=(const PythonExecution&) = delete;

  /// What the command line prints before a summary.
  [[nodiscard]] nb::str notes() const { return to_message(notes_); }

 private:
  using Clock = std::chrono::steady_clock;

  /// Taking the GIL from a busy thread costs 5 ms, so it is done seldom.
  static constexpr std::chrono::milliseconds kInterval{100};

  bool is_due(const Progress& now) {
    const bool new_stage = !progress_.is_none() && now.stage != stage_;
    return new_stage || Clock::now() - last_report_ >= kInterval;
  }

  void report(const Progress& now) {
    const GilHeld held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!progress_.is_none()) call_python(progress_, now.stage, now.done, now.total);
    stage_ = now.stage;
    last_report_ = Clock::now();
  }

  nb::object progress_;
  nb::object warn_;
  std::string notes_;
  std::string stage_;
  Clock::time_point last_report_ = Clock::now();
};

}  // namespace

void bind_execution(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Execution>(module, "BaseExecution")
      .def(nb::init<>())
      .def_ro("threads", &Execution::threads)
      .def_prop_ro("device", [](const Execution& self) { return choice_name(self.device); })
      .def_prop_ro("stream", [](const Execution& self) {
        return std::bit_cast<std::uintptr_t>(self.gpu.stream);
      });
  nb::class_<PythonExecution, Execution>(module, "Execution")
      .def(nb::init<std::string_view, unsigned, int, std::size_t, std::uintptr_t, nb::object,
                    nb::object, bool>(),
           "device"_a, "threads"_a, "gpu"_a, "gpu_memory"_a, "stream"_a, "progress"_a.none(),
           "warn"_a, "poll_signals"_a)
      .def_prop_ro("notes", &PythonExecution::notes);
}

}  // namespace divgroup::python
