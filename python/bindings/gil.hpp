#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <utility>

// Once Python is exiting, it ends a daemon thread that asks for the GIL by unwinding its stack,
// which aborts the process in a destructor or in nanobind's dispatcher. So all that may ask for the
// GIL goes through here, and such a thread sleeps until the exit, as it does from Python 3.14 on.
namespace divgroup::python {

/// `call` must be of Python's C API alone, with no object of its own to destroy.
template <class Call>
auto sleeping_at_exit(const Call& call) {
  try {
    return call();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

/// Lets other threads run Python while it lives.
class GilReleased {
 public:
  GilReleased() : outer_(std::exchange(saved, PyEval_SaveThread())) {}
  GilReleased(const GilReleased&) = delete;
  GilReleased& operator=(const GilReleased&) = delete;
  ~GilReleased() {
    sleeping_at_exit([] { PyEval_RestoreThread(saved); });
    saved = outer_;
  }

 private:
  friend class GilHeld;
  static inline thread_local PyThreadState* saved = nullptr;
  PyThreadState* outer_;
};

/// For a callback of the library, which comes on the thread that released the GIL.
class GilHeld {
 public:
  GilHeld() {
    sleeping_at_exit([] { PyEval_RestoreThread(GilReleased::saved); });
  }
  GilHeld(const GilHeld&) = delete;
  GilHeld& operator=(const GilHeld&) = delete;
  ~GilHeld() { PyEval_SaveThread(); }
};

/// Marks a bound function that touches no Python object.
using ReleasesGil = nanobind::call_guard<GilReleased>;

template <class Work>
auto without_gil(const Work& work) {
  const GilReleased released;
  return work();
}

template <class... Arguments>
void call_python(nanobind::handle function, const Arguments&... arguments) {
  const nanobind::tuple packed = nanobind::make_tuple(arguments...);
  const nanobind::object result = nanobind::steal(
      sleeping_at_exit([&] { return PyObject_CallObject(function.ptr(), packed.ptr()); }));
  if (!result.is_valid()) throw nanobind::python_error();
}

/// The iterator's next item, which is not valid at the end.
inline nanobind::object next_item(nanobind::handle iterator) {
  nanobind::object item =
      nanobind::steal(sleeping_at_exit([&] { return PyIter_Next(iterator.ptr()); }));
  if (!item.is_valid() && PyErr_Occurred() != nullptr) throw nanobind::python_error();
  return item;
}

}  // namespace divgroup::python
