#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/stream/mapped_file.hpp"
#include "io/stream/pipe_watch.hpp"

namespace divgroup {

/// The bytes of a file, a pipe or a block of memory as they are stored, compressed or not.
class StoredFile {
 public:
  /// "-" is standard input. The execution may stop a wait for a pipe.
  StoredFile(const std::filesystem::path& path, const Execution& execution);
  StoredFile(std::string name, std::string_view bytes);
  StoredFile(const StoredFile&) = delete;
  StoredFile& operator=(const StoredFile&) = delete;
  ~StoredFile();

  /// The first few bytes, which read() gives too. Call it once, before read().
  std::string_view head();

  /// Fills the buffer and returns `size`, or fewer at the end of the file.
  std::size_t read(char* buffer, std::size_t size);

  /// Passes over bytes that lie within size().
  void seek_past(std::uint64_t bytes);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }

  /// Unknown for a pipe.
  [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }

  /// Null unless it is a regular file that was opened by its name.
  [[nodiscard]] std::unique_ptr<MappedFile> map() const;

 private:
  std::size_t read_descriptor(char* buffer, std::size_t size);
  [[noreturn]] void fail() const;

  std::string name_;
  int descriptor_ = -1;  // closed at the end of a stream, for a terminal would wait for more
  std::optional<struct stat> mappable_;
  std::optional<PipeWatch> watch_;  // unless it is a regular file
  std::string head_;
  std::string_view in_memory_;  // what comes before the descriptor's bytes
  std::optional<std::uint64_t> size_;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace divgroup
