#include "io/signatures.hpp"

#include <algorithm>
#include <array>

#include "io/text.hpp"

namespace divgroup {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kUtf16 = "it is UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`";
constexpr std::string_view kUtf32 = "it is UTF-32; convert it with `iconv -f UTF-32 -t UTF-8`";
constexpr std::string_view kTar = "it is a tar archive; unpack it with `tar -xf`";
constexpr std::string_view kPickle =
    "it is a Python pickle, such as a saved gensim or PyTorch model; load it in Python and save "
    "text, or vectors with save_word2vec_format() or numpy.save()";

struct Signature {
  std::string_view bytes;
  std::string_view refusal;
  std::size_t offset = 0;
};

constexpr Signature kSignatures[] = {
    {"\xff\xfe\0\0"sv, kUtf32},
    {"\0\0\xfe\xff"sv, kUtf32},
    {"\xff\xfe", kUtf16},
    {"\xfe\xff", kUtf16},
    {"PK\x03\x04",
     "it is a zip archive, as .npz, .xlsx and PyTorch files are too; unpack it with `unzip`, or "
     "save its content as text, CSV or .npy"},
    {"ustar\0"sv, kTar, 257},
    {"ustar  \0"sv, kTar, 257},
    {"7z\xbc\xaf\x27\x1c", "it is a 7-Zip archive; unpack it with `7z x`"},
    {"Rar!\x1a\x07", "it is a RAR archive; unpack it with `unrar x`"},
    {"\x04\x22\x4d\x18", "it is compressed with LZ4; unpack it with `lz4 -d`"},
    {"\x1f\x9d", "it is a .Z file; unpack it with `gzip -d`"},
    {"\x5d\0\0"sv, "it is a .lzma file; unpack it with `xz -d`"},
    {"\x80\x02", kPickle},
    {"\x80\x03", kPickle},
    {"\x80\x04", kPickle},
    {"\x80\x05", kPickle},
    {"%PDF-", "it is a PDF document; extract its text with `pdftotext`"},
    {"\xd0\xcf\x11\xe0", "it is an Excel or Word document; save it as CSV or plain text"},
    {"PAR1\x15", "it is a Parquet table; save its columns as CSV or plain text"},
    {"\x89HDF\r\n", "it is an HDF5 file; save its content as text or with numpy.save()"},
    {"SQLite format 3\0"sv, "it is an SQLite database; export the table as CSV"},
    {kNpySignature, "it is a NumPy array, not text; give it as --vectors, with --words"},
    {"\xba\x16\x4f\x2f",
     "it is a native fastText model; give the .vec file that fastText saved beside it as "
     "--vectors, or make counts with `divgroup count CORPUS`"},
};

/// Without a byte-order mark, wide text shows by its spaces, digits and line ends, whose zero bytes
/// fall on the same places in every unit.
std::optional<std::string_view> why_wide_text(std::string_view head) {
  std::array<std::size_t, 4> zeros = {};
  for (std::size_t at = 0; at < head.size(); ++at) zeros[at % 4] += head[at] == 0 ? 1 : 0;
  const std::size_t units = head.size() / 4;
  if (units > 0 && zeros[2] >= units && zeros[3] >= units && zeros[0] < units) {
    return "it is UTF-32; convert it with `iconv -f UTF-32LE -t UTF-8`";
  }
  if (units > 0 && zeros[0] >= units && zeros[1] >= units && zeros[3] < units) {
    return "it is UTF-32; convert it with `iconv -f UTF-32BE -t UTF-8`";
  }
  const std::size_t even = zeros[0] + zeros[2];
  const std::size_t odd = zeros[1] + zeros[3];
  if (std::max(even, odd) < 2 + head.size() / 128) return std::nullopt;
  if (odd > 4 * even) return "it is UTF-16; convert it with `iconv -f UTF-16LE -t UTF-8`";
  if (even > 4 * odd) return "it is UTF-16; convert it with `iconv -f UTF-16BE -t UTF-8`";
  return std::nullopt;
}

}  // namespace

Compression compression_of(std::string_view head) {
  // Fewer than `least` bytes could be ordinary text.
  const auto matches = [&](std::string_view signature, std::size_t least) {
    return head.size() >= least && signature.starts_with(head.substr(0, signature.size()));
  };
  if (matches("\x1f\x8b", 1)) return Compression::kGzip;
  if (matches("\xfd\x37zXZ\0"sv, 1)) return Compression::kXz;
  if (matches("BZh", 3) && (head.size() == 3 || is_digit(head[3]))) return Compression::kBzip2;
  // pzstd starts with a skippable frame.
  if (matches("\x28\xb5\x2f\xfd", 2) || matches("P*M\x18", 4)) return Compression::kZstd;
  return Compression::kPlain;
}

std::optional<std::string_view> why_not_text(std::string_view head) {
  head = head.substr(0, kSignatureBytes);
  for (const Signature& signature : kSignatures) {
    if (head.substr(std::min(signature.offset, head.size())).starts_with(signature.bytes)) {
      return signature.refusal;
    }
  }
  if (compression_of(head) != Compression::kPlain) {
    return "it is compressed twice over; unpack it once first";
  }
  return why_wide_text(head);
}

bool starts_as_plain_text(std::string_view head) {
  return !head.starts_with(kByteOrderMark) && !why_not_text(head);
}

}  // namespace divgroup
