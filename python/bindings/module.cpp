#include <exception>

#include "bindings.hpp"
#include "conversions.hpp"
#include "divgroup/devices.hpp"
#include "divgroup/error.hpp"
#include "divgroup/limits.hpp"
#include "divgroup/words.hpp"

namespace divgroup::python {
namespace {

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(PyExc_ValueError, to_message(error.what()).ptr());
  } catch (const FileError& error) {
    // Given the errno, OSError turns into FileNotFoundError or the like.
    PyErr_SetObject(PyExc_OSError,
                    nb::make_tuple(error.code().value(), to_message(error.what())).ptr());
  } catch (const Error& error) {
    PyErr_SetObject(PyExc_RuntimeError, to_message(error.what()).ptr());
  }
}

}  // namespace
}  // namespace divgroup::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace divgroup::python;
  nb::set_leak_warnings(false);  // objects that outlive the interpreter are no fault of users
  nb::register_exception_translator(translate);
  const nb::exception<divgroup::DeviceError> device_error(module, "DeviceError",
                                                          PyExc_RuntimeError);
  module.attr("VERSION") = divgroup::version();
  module.attr("MOST_WORDS") = divgroup::limits::kWords;
  module.attr("NONE") = divgroup::kNoWord;
  module.attr("MOST_TOKENS") = divgroup::limits::kTotalCount;
  bind_execution(module);
  bind_vocabulary(module);
  bind_vectors(module);
  bind_order(module);
  bind_grouping(module);
  bind_evaluate(module);
  bind_select(module);
}
