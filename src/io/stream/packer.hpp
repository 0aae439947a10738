#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/stream/signatures.hpp"

struct archive;

namespace divgroup {

/// Compresses a stream. The result holds no time or name, and does not depend on how the stream is
/// cut into calls.
class Packer {
 public:
  explicit Packer(Compression compression);
  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;

  /// Takes the next bytes, and returns what is ready to be written.
  std::string pack(std::string_view bytes);

  /// Ends the stream, and returns the rest.
  std::string finish();

 private:
  void pack_block();
  void check(bool succeeded) const;

  std::string block_;
  std::string packed_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;  // closing it adds to packed_
};

}  // namespace divgroup
