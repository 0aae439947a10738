#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/stream/signatures.hpp"

// Files for tests to read and write.
namespace divgroup::test {

/// A new, empty folder that goes, with all that is in it, when the object does.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  /// Makes a file in the folder, and returns its path.
  std::filesystem::path write(std::string_view name, std::string_view bytes);

  /// The names in the folder, sorted.
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

inline constexpr Compression kCompressions[] = {Compression::kGzip, Compression::kXz,
                                                Compression::kBzip2, Compression::kZstd};

std::string compress(std::string_view bytes, Compression compression);

}  // namespace divgroup::test
