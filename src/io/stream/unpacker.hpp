#pragma once

#include <cstddef>
#include <memory>

#include "io/stream/stored_file.hpp"

namespace divgroup {

/// Unpacks a compressed file, member after member. Anything but whole members that pass their
/// checksums, and zeros that pad them, is an InputError.
class Unpacker {
 public:
  Unpacker() = default;
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;
  virtual ~Unpacker() = default;

  /// Gives 1 to `size` bytes, or 0 at the end.
  virtual std::size_t unpack(char* buffer, std::size_t size) = 0;
};

/// The unpacker that the file's first bytes call for, or null. The file must outlive it.
std::unique_ptr<Unpacker> unpacker_for(StoredFile& file);

}  // namespace divgroup
