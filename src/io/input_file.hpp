#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct archive;

namespace divgroup {

/// The bytes of a file, unpacked if it is compressed with gzip, xz, bzip2 or zstd.
class InputFile {
 public:
  /// "-" is standard input.
  explicit InputFile(const std::filesystem::path& path);

  /// Reads `bytes`, which must outlive the object, as if they were a file called `name`.
  InputFile(std::string name, std::string_view bytes);

  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// Fills the buffer and returns `size`, or fewer at the end of the file. A damaged or truncated
  /// compressed file is an InputError.
  std::size_t read(char* buffer, std::size_t size);

  /// The next `size` bytes, or fewer at the end, left for read(). Valid until the next call.
  std::string_view peek(std::size_t size);

  /// What messages call the file.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// For progress: the stored bytes used so far, and their total, or 0 for a pipe.
  [[nodiscard]] std::uint64_t stored_bytes_read() const;
  [[nodiscard]] std::uint64_t stored_bytes() const { return stored_bytes_; }

 private:
  void start(int open_status);
  std::size_t unpack(char* buffer, std::size_t size);
  [[noreturn]] void fail() const;

  std::string name_;
  std::uint64_t stored_bytes_ = 0;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool at_end_ = false;
  std::string peeked_;
};

/// Prepares a file to be read as text: skips a UTF-8 byte-order mark, and refuses UTF-16, UTF-32
/// and archives such as zip and tar with an InputError that says how to convert them.
void begin_text(InputFile& file);

}  // namespace divgroup
