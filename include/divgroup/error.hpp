#pragma once

#include <stdexcept>

#include "divgroup/export.hpp"

namespace divgroup {

/// The base of all that the library throws, std::bad_alloc apart. It never prints or exits.
class DIVGROUP_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The data or an option cannot be used: a malformed file, more groups than words, a limit passed.
class DIVGROUP_API InputError : public Error {
 public:
  using Error::Error;
};

/// The system refused to open, read or write a file.
class DIVGROUP_API FileError : public Error {
 public:
  using Error::Error;
};

/// The GPU is missing, or a call on it failed. The library stays usable, on the GPU too.
class DIVGROUP_API DeviceError : public Error {
 public:
  using Error::Error;
};

/// Execution::on_progress returned false.
class DIVGROUP_API Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

}  // namespace divgroup
