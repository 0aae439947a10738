#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// What the first bytes of a file say about it.
namespace divgroup {

/// These functions look at no more than this many bytes.
inline constexpr std::size_t kSignatureBytes = 1 << 16;

inline constexpr std::string_view kNpySignature = "\x93NUMPY";

/// The refusal of binary data in no format that is known.
inline constexpr std::string_view kBinaryData =
    "it is binary data, not text; unpack it, or save its content as text, or vectors as .npy";

enum class Compression { kPlain, kGzip, kXz, kBzip2, kZstd };

/// A file that ends within a signature counts as compressed, so that it is refused as truncated.
Compression compression_of(std::string_view head);

/// A safetensors file starts with the 64-bit length of a JSON object.
bool starts_as_safetensors(std::string_view head);

/// For binary data: what it is, if that is known, and what to do about it.
std::optional<std::string> why_not_text(std::string_view head);

/// Whether a reader takes the file as text from its very first byte.
bool starts_as_plain_text(std::string_view head);

/// For text that stands in for a file which was never fetched: that, and what to do about it.
std::optional<std::string_view> why_only_a_pointer(std::string_view head);

}  // namespace divgroup
