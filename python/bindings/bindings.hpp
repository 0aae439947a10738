#pragma once

#include <nanobind/nanobind.h>

// The module divgroup._core. It passes values through as they are; the Python layer around it
// checks and converts what users give. The build writes its signatures to _core.pyi.
namespace divgroup::python {

void bind_execution(nanobind::module_& module);
void bind_devices(nanobind::module_& module);
void bind_vocabulary(nanobind::module_& module);
void bind_tabulate(nanobind::module_& module);
void bind_vectors(nanobind::module_& module);
void bind_grouping(nanobind::module_& module);
void bind_select(nanobind::module_& module);
void bind_commands(nanobind::module_& module);
void bind_medoids(nanobind::module_& module);
void bind_cluster(nanobind::module_& module);
void bind_batch(nanobind::module_& module);

}  // namespace divgroup::python
