#include "io/stream/packer.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <cerrno>
#include <new>
#include <utility>

#include "divgroup/error.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kPackedBlockBytes = 1 << 18;

/// An exception must not pass through C code.
la_ssize_t append_packed(archive* writer, void* packed, const void* bytes, std::size_t size) {
  try {
    static_cast<std::string*>(packed)->append(static_cast<const char*>(bytes), size);
    return static_cast<la_ssize_t>(size);
  } catch (const std::bad_alloc&) {
    archive_set_error(writer, ENOMEM, "out of memory");
    return -1;
  }
}

int filter_for(Compression compression) {
  if (compression == Compression::kGzip) return ARCHIVE_FILTER_GZIP;
  if (compression == Compression::kXz) return ARCHIVE_FILTER_XZ;
  return compression == Compression::kBzip2 ? ARCHIVE_FILTER_BZIP2 : ARCHIVE_FILTER_ZSTD;
}

}  // namespace

Packer::Packer(Compression compression) : archive_(archive_write_new(), archive_write_free) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  if (!archive_ || !entry) throw std::bad_alloc();
  archive* writer = archive_.get();
  check(archive_write_add_filter(writer, filter_for(compression)) == ARCHIVE_OK);
  if (compression == Compression::kGzip) {
    check(archive_write_set_filter_option(writer, "gzip", "timestamp", nullptr) == ARCHIVE_OK);
  }
  archive_write_set_format_raw(writer);
  archive_write_set_bytes_per_block(writer, 0);  // no padding
  check(archive_write_open(writer, &packed_, nullptr, append_packed, nullptr) == ARCHIVE_OK);
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  check(archive_write_header(writer, entry.get()) == ARCHIVE_OK);
}

std::string Packer::pack(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, kPackedBlockBytes - block_.size());
    block_ += part;
    bytes.remove_prefix(part.size());
    if (block_.size() == kPackedBlockBytes) pack_block();
  }
  return std::exchange(packed_, {});
}

std::string Packer::finish() {
  pack_block();
  check(archive_write_close(archive_.get()) == ARCHIVE_OK);
  return std::exchange(packed_, {});
}

void Packer::pack_block() {
  check(archive_write_data(archive_.get(), block_.data(), block_.size()) == std::ssize(block_));
  block_.clear();
}

void Packer::check(bool succeeded) const {
  if (succeeded) return;
  const char* cause = archive_error_string(archive_.get());
  throw Error(fmt::format("cannot compress the output ({}); give it a name that ends in .txt",
                          cause != nullptr ? cause : "no cause given"));
}

}  // namespace divgroup
