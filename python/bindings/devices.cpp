#include "divgroup/devices.hpp"

#include "bindings.hpp"
#include "conversions.hpp"

namespace divgroup::python {

void bind_devices(nb::module_& module) {
  nb::class_<GpuDescription>(module, "Gpu")
      .def_ro("name", &GpuDescription::name)
      .def_ro("major", &GpuDescription::major)
      .def_ro("minor", &GpuDescription::minor)
      .def_ro("memory_bytes", &GpuDescription::memory_bytes);
  nb::class_<Devices>(module, "Devices")
      .def_ro("threads", &Devices::threads)
      .def_ro("instruction_set", &Devices::instruction_set)
      .def_ro("instruction_sets", &Devices::instruction_sets)
      .def_ro("gpus", &Devices::gpus)
      .def_prop_ro("why_no_gpu", [](const Devices& self) { return to_message(self.why_no_gpu); });
  nb::class_<CheckResult>(module, "CheckResult")
      .def_ro("problem", &CheckResult::problem)
      .def_ro("same", &CheckResult::same)
      .def_ro("seconds", &CheckResult::seconds)
      .def_ro("baseline_seconds", &CheckResult::baseline_seconds);
  nb::class_<DeviceCheck>(module, "DeviceCheck")
      .def_prop_ro("device", [](const DeviceCheck& self) { return choice_name(self.device); })
      .def_prop_ro("baseline", [](const DeviceCheck& self) { return choice_name(self.baseline); })
      .def_ro("results", &DeviceCheck::results);
  module.def("list_devices", &list_devices, ReleasesGil());
  module.def("check_devices", &check_devices, ReleasesGil());
}

}  // namespace divgroup::python
