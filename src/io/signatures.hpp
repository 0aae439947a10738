#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

// What the first bytes of a file say about it.
namespace divgroup {

/// These functions look at no more than this many bytes.
inline constexpr std::size_t kSignatureBytes = 512;

inline constexpr std::string_view kNpySignature = "\x93NUMPY";

enum class Compression { kPlain, kGzip, kXz, kBzip2, kZstd };

/// A file that ends within a signature counts as compressed, so that it is refused as truncated.
Compression compression_of(std::string_view head);

/// For a kind of file that is known not to be text: what it is, and what to do about it.
std::optional<std::string_view> why_not_text(std::string_view head);

/// Whether a reader takes the file as text from its very first byte.
bool starts_as_plain_text(std::string_view head);

}  // namespace divgroup
