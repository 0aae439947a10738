#include <exception>
#include <new>

#include "bindings.hpp"
#include "conversions.hpp"
#include "divgroup/devices.hpp"
#include "divgroup/error.hpp"
#include "divgroup/limits.hpp"
#include "divgroup/words.hpp"

namespace divgroup::python {
namespace {

void translate(const std::exception_ptr& thrown, void* device_error) {
  const auto message = [](const Error& error) {
    return to_message(error.message(Terms::kKeywords));
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(PyExc_ValueError, message(error).ptr());
  } catch (const FileError& error) {
    // Given the errno, OSError turns into FileNotFoundError or the like.
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), message(error)).ptr());
  } catch (const DeviceError& error) {
    PyErr_SetObject(static_cast<PyObject*>(device_error), message(error).ptr());
  } catch (const Error& error) {
    PyErr_SetObject(PyExc_RuntimeError, message(error).ptr());
  } catch (const std::bad_alloc& error) {
    PyErr_SetObject(PyExc_MemoryError, to_message(error.what()).ptr());
  }
}

}  // namespace
}  // namespace divgroup::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace divgroup::python;
  nb::set_leak_warnings(false);  // objects that outlive the interpreter are no fault of users
  const nb::exception<divgroup::DeviceError> device_error(module, "DeviceError",
                                                          PyExc_RuntimeError);
  nb::register_exception_translator(translate, device_error.ptr());  // the latest is tried first
  module.attr("VERSION") = divgroup::version();
  module.attr("MOST_WORDS") = divgroup::limits::kWords;
  module.attr("NONE") = divgroup::kNoWord;
  module.attr("MOST_TOKENS") = divgroup::limits::kTotalCount;
  bind_execution(module);
  bind_devices(module);
  bind_vocabulary(module);
  bind_tabulate(module);
  bind_vectors(module);
  bind_cluster(module);
  bind_grouping(module);
  bind_select(module);
  bind_commands(module);
  bind_medoids(module);
  bind_batch(module);
}
