#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>

#include "divgroup/export.hpp"
#include "divgroup/terms.hpp"

namespace divgroup {

/// The base of all that the library throws, std::bad_alloc apart. It never prints or exits.
class DIVGROUP_API Error : public std::runtime_error {
 public:
  explicit Error(const std::string& draft)
      : std::runtime_error(detail::spell(draft, Terms::kFields)),
        draft_(std::make_shared<const std::string>(draft)) {}

  /// what(), with the options named in other terms.
  [[nodiscard]] std::string message(Terms terms) const { return detail::spell(draft(), terms); }

  /// The message in all terms, to build another error from.
  [[nodiscard]] const std::string& draft() const& { return *draft_; }
  [[nodiscard]] std::string draft() const&& { return *draft_; }

 private:
  std::shared_ptr<const std::string> draft_;  // copying an exception must not throw
};

/// The data or an option cannot be used: a malformed file, more groups than words, a limit passed.
class DIVGROUP_API InputError : public Error {
 public:
  using Error::Error;
};

/// The options make no sense together, whatever the data. The command line exits with 2 for it.
class DIVGROUP_API OptionError : public InputError {
 public:
  using InputError::InputError;
};

/// The system refused to open, read or write a file.
class DIVGROUP_API FileError : public Error {
 public:
  FileError(const std::string& message, std::error_code code) : Error(message), code_(code) {}

  /// The system's reason, such as std::errc::no_such_file_or_directory.
  [[nodiscard]] std::error_code code() const { return code_; }

 private:
  std::error_code code_;
};

/// The GPU is missing, or a call on it failed. The library stays usable. So does the GPU, unless a
/// kernel faulted: CUDA then refuses all work in this process, PyTorch's too, as the message says.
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
