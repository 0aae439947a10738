#include "io/stream/unpacker.hpp"

#include <archive.h>
#include <fmt/format.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <cerrno>
#include <exception>
#include <new>
#include <vector>

#include "divgroup/error.hpp"
#include "io/stream/signatures.hpp"
#include "support/out_of_memory.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kBlockBytes = 1 << 16;
constexpr const char* kEndsEarly = "it ends early";

[[noreturn]] void fail_as_damaged(const StoredFile& file, const char* cause) {
  throw InputError(
      fmt::format("{}: the compressed data is truncated or damaged ({}); get a whole copy",
                  file.name(), cause != nullptr ? cause : kEndsEarly));
}

/// The memory that the header of a file's first member asks for, or 0 if it does not say.
std::uint64_t window_bytes(std::string_view head) {
  const auto byte_at = [&](std::size_t at) -> std::uint64_t {
    return at < head.size() ? static_cast<unsigned char>(head[at]) : 0;
  };
  const Compression compression = compression_of(head);
  if (compression == Compression::kBzip2) return byte_at(3) % 16 * 400'000;
  if (compression == Compression::kXz) {
    const std::size_t filter = head.find("\x21\x01", 14);  // LZMA2, in the block's header
    if (filter == std::string_view::npos) return 0;
    const std::uint64_t bits = byte_at(filter + 2) % 64;
    return (2 + bits % 2) << (bits / 2 + 11);
  }
  if (!head.starts_with("\x28\xb5")) return 0;  // a frame that zstd skips
  constexpr std::uint64_t kSingleSegment = 0x20;
  if ((byte_at(4) & kSingleSegment) != 0) return ZSTD_getFrameContentSize(head.data(), head.size());
  return (8 + byte_at(5) % 8) << (byte_at(5) / 8 + 7);
}

[[noreturn]] void fail_for_memory(const StoredFile& file, std::uint64_t window) {
  if (window == 0) throw std::bad_alloc();
  throw OutOfMemory(window, " to unpack " + printable(file.name()));
}

/// gzip goes through zlib, because libarchive does not compare its checksums.
class GzipUnpacker final : public Unpacker {
 public:
  explicit GzipUnpacker(StoredFile& file) : file_(file) {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  }

  ~GzipUnpacker() override { inflateEnd(&stream_); }

  std::size_t unpack(char* buffer, std::size_t size) override {
    const auto room = static_cast<uInt>(std::min<std::size_t>(size, 1 << 30));
    stream_.next_out = reinterpret_cast<Bytef*>(buffer);
    stream_.avail_out = room;
    while (stream_.avail_out == room) {
      if (stream_.avail_in == 0) {
        stream_.next_in = reinterpret_cast<Bytef*>(block_.data());
        stream_.avail_in = static_cast<uInt>(file_.read(block_.data(), block_.size()));
      }
      if (stream_.avail_in == 0 && between_members_) break;
      if (between_members_ && *stream_.next_in == 0) {  // padding, as on tapes and in disk blocks
        ++stream_.next_in;
        --stream_.avail_in;
        continue;
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      if (status != Z_OK && status != Z_STREAM_END) fail_as_damaged(file_, stream_.msg);
      between_members_ = status == Z_STREAM_END;
      if (between_members_) inflateReset(&stream_);
    }
    return room - stream_.avail_out;
  }

 private:
  StoredFile& file_;
  std::vector<char> block_ = std::vector<char>(kBlockBytes);
  z_stream stream_ = {};
  bool between_members_ = false;
};

/// zstd goes through its own library, because libarchive refuses the windows of `zstd --long=31`.
class ZstdUnpacker final : public Unpacker {
 public:
  ZstdUnpacker(StoredFile& file, std::uint64_t window)
      : file_(file), window_(window), context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  std::size_t unpack(char* buffer, std::size_t size) override {
    ZSTD_outBuffer out = {buffer, size, 0};
    while (out.pos == 0) {
      if (in_.pos == in_.size) in_ = {block_.data(), file_.read(block_.data(), block_.size()), 0};
      if (in_.size == 0 && between_frames_) break;
      if (between_frames_ && block_[in_.pos] == 0) {  // padding
        ++in_.pos;
        continue;
      }
      const std::size_t left = ZSTD_decompressStream(context_.get(), &out, &in_);
      if (ZSTD_isError(left) != 0) fail(left);
      between_frames_ = left == 0;
      if (in_.size == 0 && out.pos == 0 && !between_frames_) fail_as_damaged(file_, kEndsEarly);
    }
    return out.pos;
  }

 private:
  [[noreturn]] void fail(std::size_t error) const {
    if (ZSTD_getErrorCode(error) == ZSTD_error_memory_allocation) fail_for_memory(file_, window_);
    if (ZSTD_getErrorCode(error) == ZSTD_error_dictionary_wrong) {
      throw InputError(
          fmt::format("{}: it needs the dictionary it was compressed with; unpack it with `zstd "
                      "-dc -D DICTIONARY`",
                      file_.name()));
    }
    fail_as_damaged(file_, ZSTD_getErrorName(error));
  }

  StoredFile& file_;
  std::uint64_t window_;
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_;
  std::vector<char> block_ = std::vector<char>(kBlockBytes);
  ZSTD_inBuffer in_ = {};
  bool between_frames_ = false;
};

class LibarchiveUnpacker final : public Unpacker {
 public:
  LibarchiveUnpacker(StoredFile& file, std::uint64_t window, int (*support_filter)(archive*))
      : file_(file), window_(window), archive_(archive_read_new(), archive_read_free) {
    if (!archive_) throw std::bad_alloc();
    errno = 0;
    support_filter(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) fail();
    // Where a header is cut short or damaged, libarchive would pass the bytes on as they are.
    if (archive_filter_code(archive_.get(), 0) == ARCHIVE_FILTER_NONE) {
      fail_as_damaged(file_, "its header is not whole");
    }
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    empty_ = status == ARCHIVE_EOF;
    if (!empty_ && status != ARCHIVE_OK) fail();
  }

  std::size_t unpack(char* buffer, std::size_t size) override {
    errno = 0;
    const la_ssize_t got = empty_ ? 0 : archive_read_data(archive_.get(), buffer, size);
    if (got < 0 || read_error_) fail();
    // libarchive stops without a word where the next bzip2 member has no whole header.
    if (got == 0 && !all_used()) fail_as_damaged(file_, "other bytes follow its end");
    return static_cast<std::size_t>(got);
  }

 private:
  /// An exception must not pass through C code, so it waits in read_error_.
  static la_ssize_t supply(archive* /*reader*/, void* unpacker, const void** block) {
    auto& self = *static_cast<LibarchiveUnpacker*>(unpacker);
    try {
      *block = self.block_.data();
      return static_cast<la_ssize_t>(self.read_block());
    } catch (...) {
      self.read_error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  std::size_t read_block() {
    const std::size_t got = file_.read(block_.data(), block_.size());
    const std::size_t last = std::string_view(block_.data(), got).find_last_not_of('\0');
    if (last != std::string_view::npos) data_end_ = file_.bytes_read() - got + last + 1;
    return got;
  }

  /// Whether only padding is left.
  bool all_used() {
    const auto used = static_cast<std::uint64_t>(archive_filter_bytes(archive_.get(), -1));
    while (data_end_ <= used) {
      if (read_block() == 0) return true;
    }
    return false;
  }

  [[noreturn]] void fail() const {
    if (read_error_) std::rethrow_exception(read_error_);
    // libarchive's own code does not tell bzip2's lack of memory from damage, but malloc's does.
    if (errno == ENOMEM) fail_for_memory(file_, window_);
    fail_as_damaged(file_, archive_error_string(archive_.get()));
  }

  StoredFile& file_;
  std::vector<char> block_ = std::vector<char>(kBlockBytes);
  std::uint64_t window_;
  std::exception_ptr read_error_;
  std::uint64_t data_end_ = 0;  // past the last byte read that is not zero
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool empty_ = false;
};

}  // namespace

std::unique_ptr<Unpacker> unpacker_for(StoredFile& file) {
  const std::string_view head = file.head();
  switch (compression_of(head)) {
    case Compression::kGzip:
      return std::make_unique<GzipUnpacker>(file);
    case Compression::kXz:
      return std::make_unique<LibarchiveUnpacker>(file, window_bytes(head),
                                                  archive_read_support_filter_xz);
    case Compression::kBzip2:
      return std::make_unique<LibarchiveUnpacker>(file, window_bytes(head),
                                                  archive_read_support_filter_bzip2);
    case Compression::kZstd:
      return std::make_unique<ZstdUnpacker>(file, window_bytes(head));
    case Compression::kPlain:
      break;
  }
  return nullptr;
}

}  // namespace divgroup
