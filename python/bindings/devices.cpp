#include "divgroup/devices.hpp"

#include "bindings.hpp"
#include "conversions.hpp"

namespace divgroup::python {

void bind_devices(nb::module_& module) {
  // Both give the fields of the data classes in _devices.py, in their order.
  module.def("list_devices", [] {
    const Devices found = without_gil(list_devices);
    nb::list gpus;
    for (const auto& [name, major, minor, memory_bytes] : found.gpus) {
      gpus.append(nb::make_tuple(name, major, minor, memory_bytes));
    }
    return nb::make_tuple(found.threads, found.instruction_set, found.instruction_sets, gpus,
                          to_message(found.why_no_gpu));
  });
  module.def("check_devices", [](const Execution& execution) {
    nb::list rows;
    for (const DeviceCheck& check : without_gil([&] { return check_devices(execution); })) {
      for (const CheckResult& one : check.results) {
        rows.append(nb::make_tuple(choice_name(check.device), choice_name(check.baseline),
                                   one.problem, one.same, one.seconds, one.baseline_seconds,
                                   one.baseline_finished, check.whole_jobs));
      }
    }
    return rows;
  });
}

}  // namespace divgroup::python
