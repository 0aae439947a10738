#include "io/stream/signatures.hpp"

#include <algorithm>
#include <array>
#include <bitset>

#include "support/options.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kUtf16 = "it is UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`";
constexpr std::string_view kUtf32 = "it is UTF-32; convert it with `iconv -f UTF-32 -t UTF-8`";
constexpr std::string_view kTar = "it is a tar archive; unpack it with `tar -xf`";
constexpr std::string_view kPickle =
    "it is a Python pickle, such as a saved gensim or PyTorch model; load it in Python and save "
    "text, or vectors with save_word2vec_format() or numpy.save()";

constexpr std::string_view kZlib =
    "it is a zlib stream, as Hadoop's .deflate files are; unpack it with `python3 -c 'import "
    "fileinput, sys, zlib; "
    "sys.stdout.buffer.write(zlib.decompress(bytes().join(fileinput.input(mode=\"rb\"))))'`";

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
    {"\x04\x22\x4d\x18", "it is compressed with LZ4; unpack it with `lz4 -dc`"},
    {"\x1f\x9d", "it is a .Z file; unpack it with `gzip -dc`"},
    {"LZIP\x01", "it is compressed with lzip; unpack it with `xz -dc` or `lzip -dc`"},
    {"\x78\x9c", kZlib},
    {"\x78\x01", kZlib},
    {"\x5d\0\0"sv, "it is a .lzma file; unpack it with `xz -dc`"},
    {"\x80\x02", kPickle},
    {"\x80\x03", kPickle},
    {"\x80\x04", kPickle},
    {"\x80\x05", kPickle},
    {"%PDF-", "it is a PDF document; extract its text with `pdftotext`"},
    {"\xd0\xcf\x11\xe0", "it is an Excel or Word document; save it as CSV or plain text"},
    {"PAR1\x15", "it is a Parquet table; save its columns as CSV or plain text"},
    {"\x89HDF\r\n", "it is an HDF5 file; save its content as text or with numpy.save()"},
    {"SQLite format 3\0"sv, "it is an SQLite database; export the table as CSV"},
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

/// Whether every whole line is a word and then numbers, each after a tab, as in the files that we
/// write. Their words may be any bytes.
bool is_own_table(std::string_view head) {
  if (!contains(head, '\n')) return false;
  for (std::size_t end = 0; (end = head.find('\n')) != std::string_view::npos;) {
    const std::size_t tab = head.find('\t');
    if (tab == 0 || tab >= end || head[end - 1] == '\t' ||
        head.find_first_not_of("0123456789\t", tab + 1) != end) {
      return false;
    }
    head.remove_prefix(end + 1);
  }
  return true;
}

/// A tenth of random bytes are control bytes, of all kinds, and more of most numbers are. Text has
/// few kinds if any, and where it has many of them, as a coloured log does, it is still UTF-8.
bool is_binary_data(std::string_view head) {
  const auto controls = static_cast<std::size_t>(std::ranges::count_if(head, is_control));
  const auto blanks = static_cast<std::size_t>(std::ranges::count_if(head, is_blank));
  if (controls < 3 || 40 * controls < head.size()) return false;
  if (3 * controls > head.size() + blanks) return true;
  std::size_t bad_bytes = 0;
  std::bitset<' '> kinds;
  for (std::string_view rest = head; rest.size() >= 4;) {
    const auto [code, length] = first_character(rest);
    if (is_control(rest.front())) kinds.set(static_cast<std::size_t>(code));
    bad_bytes += code < 0 ? 1 : 0;
    rest.remove_prefix(length);
  }
  return 40 * bad_bytes >= head.size() && 4 * blanks < head.size() &&
         kinds.count() >= std::min<std::size_t>(controls / 2, 8);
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
  // A skippable frame, such as pzstd starts with, has any of 16 first bytes.
  const bool skippable =
      head.size() >= 4 && (head[0] & 0xf0) == 0x50 && head.substr(1, 3) == "*M\x18";
  if (matches("\x28\xb5\x2f\xfd", 2) || skippable) return Compression::kZstd;
  return Compression::kPlain;
}

bool starts_as_safetensors(std::string_view head) {
  return head.size() >= 10 && head.substr(4, 5) == "\0\0\0\0{"sv && contains("\"} ", head[9]);
}

std::optional<std::string> why_not_text(std::string_view head) {
  head = head.substr(0, kSignatureBytes);
  if (compression_of(head) != Compression::kPlain) {
    return "it is compressed twice over; unpack it once first";
  }
  if (is_own_table(head)) return std::nullopt;
  for (const Signature& signature : kSignatures) {
    if (head.substr(std::min(signature.offset, head.size())).starts_with(signature.bytes)) {
      return std::string(signature.refusal);
    }
  }
  if (head.starts_with(kNpySignature) || starts_as_safetensors(head)) {
    return (head.starts_with(kNpySignature) ? "it is a NumPy array" : "it is a safetensors file") +
           std::string(", not text; a matrix is read by ") +
           in_terms("read_vectors()", "--vectors", "Vectors.load");
  }
  if (head.starts_with("\xba\x16\x4f\x2f")) {
    return "it is a native fastText model; give the .vec file that fastText saved beside it as "
           "vectors, or make counts with " +
           option::counting();
  }
  if (const auto refusal = why_wide_text(head.substr(0, 512))) return std::string(*refusal);
  if (!is_binary_data(head)) return std::nullopt;
  return std::string(kBinaryData);
}

bool starts_as_plain_text(std::string_view head) {
  return !head.starts_with(kByteOrderMark) && !why_not_text(head);
}

std::optional<std::string_view> why_only_a_pointer(std::string_view head) {
  // A table of ours may start with any word, but has a tab on its first line.
  const bool is_row = contains(head.substr(0, head.find('\n')), '\t');
  if (is_row || !head.starts_with("version https://git-lfs.")) return std::nullopt;
  return "it is a Git LFS pointer, not the data; fetch that with `git lfs pull`";
}

}  // namespace divgroup
