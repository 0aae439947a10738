#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/stream/bus_guard.hpp"

namespace divgroup {

/// A whole regular file in memory, read-only. It holds no descriptor. Its bytes can always be read,
/// but are to be trusted only once check() has passed after the reading.
class MappedFile {
 public:
  /// `opened` is the file's status from before any of it was read. Null if it cannot be mapped.
  static std::unique_ptr<MappedFile> map(int descriptor, const struct stat& opened,
                                         const std::string& name);

  MappedFile(std::string_view bytes, const struct stat& opened, std::string name);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  /// Throws FileError if the file was cut short or written to. It may have been renamed, deleted or
  /// replaced, which leaves the mapped bytes as they were.
  void check() const;

 private:
  [[nodiscard]] std::optional<struct stat> status_now() const;

  std::string_view bytes_;
  struct stat opened_;
  std::string name_;
  std::filesystem::path path_;  // absolute, as the process may change its folder
  std::optional<BusGuard> guard_;
};

}  // namespace divgroup
