#include "io/input_file.hpp"

#include <archive.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <new>
#include <system_error>
#include <utility>

#include "divgroup/error.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kBlockBytes = 1 << 18;

archive* new_reader() {
  archive* reader = archive_read_new();
  if (reader == nullptr) throw std::bad_alloc();
  archive_read_support_filter_gzip(reader);
  archive_read_support_filter_xz(reader);
  archive_read_support_filter_bzip2(reader);
  archive_read_support_filter_zstd(reader);
  archive_read_support_format_raw(reader);
  archive_read_support_format_empty(reader);
  return reader;
}

[[noreturn]] void fail_to_read(const std::string& name, int error) {
  throw FileError(
      fmt::format("{}: cannot read it: {}", name, std::generic_category().message(error)));
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      archive_(new_reader(), archive_read_free) {
  const bool standard = path == "-";
  struct stat status = {};
  if ((standard ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) != 0 ||
      (!standard && access(path.c_str(), R_OK) != 0)) {
    fail_to_read(name_, errno);
  }
  if (S_ISDIR(status.st_mode)) fail_to_read(name_, EISDIR);
  if (S_ISREG(status.st_mode)) stored_bytes_ = static_cast<std::uint64_t>(status.st_size);
  start(archive_read_open_filename(archive_.get(), standard ? nullptr : path.c_str(), kBlockBytes));
}

InputFile::InputFile(std::string name, std::string_view bytes)
    : name_(std::move(name)),
      stored_bytes_(bytes.size()),
      archive_(new_reader(), archive_read_free) {
  start(archive_read_open_memory(archive_.get(), bytes.data(), bytes.size()));
}

InputFile::~InputFile() = default;

void InputFile::start(int open_status) {
  if (open_status != ARCHIVE_OK) fail();
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(archive_.get(), &entry);
  at_end_ = status == ARCHIVE_EOF;
  if (!at_end_ && status != ARCHIVE_OK) fail();
}

void InputFile::fail() const {
  if (archive_errno(archive_.get()) == EIO) fail_to_read(name_, EIO);
  const char* cause = archive_error_string(archive_.get());
  throw InputError(
      fmt::format("{}: the compressed data is truncated or damaged ({}); get a whole copy", name_,
                  cause != nullptr ? cause : "it ends early"));
}

std::size_t InputFile::unpack(char* buffer, std::size_t size) {
  std::size_t filled = 0;
  while (filled < size && !at_end_) {
    const la_ssize_t got = archive_read_data(archive_.get(), buffer + filled, size - filled);
    if (got < 0) fail();
    at_end_ = got == 0;
    filled += static_cast<std::size_t>(got);
  }
  return filled;
}

std::size_t InputFile::read(char* buffer, std::size_t size) {
  const std::size_t reused = peeked_.copy(buffer, size);
  peeked_.erase(0, reused);
  return reused + unpack(buffer + reused, size - reused);
}

std::string_view InputFile::peek(std::size_t size) {
  const std::size_t held = peeked_.size();
  if (held < size) {
    peeked_.resize(size);
    peeked_.resize(held + unpack(peeked_.data() + held, size - held));
  }
  return std::string_view(peeked_).substr(0, size);
}

std::uint64_t InputFile::stored_bytes_read() const {
  return static_cast<std::uint64_t>(
      std::max<la_int64_t>(0, archive_filter_bytes(archive_.get(), -1)));
}

void begin_text(InputFile& file) {
  const std::string_view head = file.peek(512);
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff")) {
    throw InputError(
        fmt::format("{}: it is UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`", file.name()));
  }
  if (head.starts_with("\xef\xbb\xbf")) {
    std::array<char, 3> mark = {};
    file.read(mark.data(), mark.size());
  }
}

}  // namespace divgroup
