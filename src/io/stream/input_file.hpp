#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/stream/stored_file.hpp"
#include "io/stream/unpacker.hpp"

namespace divgroup {

/// The bytes of a file, unpacked if it is compressed with gzip, xz, bzip2 or zstd.
class InputFile {
 public:
  /// "-" is standard input. The execution may stop a wait for a pipe.
  explicit InputFile(const std::filesystem::path& path, const Execution& execution = {});

  /// Reads `bytes`, which must outlive the object, as if they were a file called `name`.
  InputFile(std::string name, std::string_view bytes);

  /// Reads a member of an archive.
  InputFile(std::string name, std::unique_ptr<Unpacker> member);

  /// Fills the buffer and returns `size`, or fewer at the end of the file. A damaged or truncated
  /// compressed file is an InputError.
  std::size_t read(char* buffer, std::size_t size);

  /// The next `size` bytes, or fewer at the end, left for read(). Valid until the next call.
  std::string_view peek(std::size_t size);

  /// Drops the first `size` bytes of those that peek() showed.
  void skip(std::size_t size) { peeked_begin_ += size; }

  /// What messages call the file.
  [[nodiscard]] const std::string& name() const { return stored_.name(); }

  /// For progress: the stored bytes used so far, and their total, or 0 for a pipe.
  [[nodiscard]] std::uint64_t stored_bytes_read() const { return stored_.bytes_read(); }
  [[nodiscard]] std::uint64_t stored_bytes() const { return stored_.size().value_or(0); }

  [[nodiscard]] bool is_compressed() const { return unpacker_ != nullptr; }

  /// How many bytes read() gives in all. Unknown for a pipe or a compressed file.
  [[nodiscard]] std::optional<std::uint64_t> size() const {
    return unpacker_ ? std::nullopt : stored_.size();
  }

  /// The whole file, or null if it is compressed or cannot be mapped.
  [[nodiscard]] std::unique_ptr<MappedFile> map() const {
    return unpacker_ ? nullptr : stored_.map();
  }

  /// Where in that the next read() starts.
  [[nodiscard]] std::uint64_t position() const {
    return stored_.bytes_read() - (peeked_end_ - peeked_begin_);
  }

  /// Passes over so many bytes, and tells whether there were as many. The file must have a size().
  bool seek_past(std::uint64_t bytes);

 private:
  std::size_t fetch(char* buffer, std::size_t size);

  StoredFile stored_;
  std::unique_ptr<Unpacker> unpacker_;  // null for a plain file
  bool at_end_ = false;
  std::string peeked_;  // its bytes from peeked_begin_ to peeked_end_ are still to be read
  std::size_t peeked_begin_ = 0;
  std::size_t peeked_end_ = 0;
};

/// Prepares a file to be read as text: skips a UTF-8 byte-order mark, and refuses UTF-16, UTF-32
/// and binary data with an InputError that says how to convert them.
void begin_text(InputFile& file);

}  // namespace divgroup
