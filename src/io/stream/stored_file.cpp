#include "io/stream/stored_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "divgroup/error.hpp"
#include "divgroup/files.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kHeadBytes = 40;  // enough for the window of a compressed file

}  // namespace

std::string input_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

// O_NONBLOCK leaves the wait for a named pipe's writer to poll().
StoredFile::StoredFile(const std::filesystem::path& path, const Execution& execution)
    : name_(input_name(path)),
      descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)) {
  if (descriptor_ < 0) fail();
  struct stat status = {};
  const off_t position = lseek(descriptor_, 0, SEEK_CUR);  // standard input may be partly read
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    watch_.emplace(execution);
  } else if (status.st_size > position) {
    size_ = static_cast<std::uint64_t>(status.st_size - position);
    if (path != "-" && position == 0) mappable_ = status;
  }
}

StoredFile::StoredFile(std::string name, std::string_view bytes)
    : name_(std::move(name)), in_memory_(bytes), size_(bytes.size()) {}

StoredFile::~StoredFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string_view StoredFile::head() {
  if (descriptor_ >= 0) {
    head_.resize(kHeadBytes);
    head_.resize(read_descriptor(head_.data(), head_.size()));
    in_memory_ = head_;
  }
  return in_memory_.substr(0, kHeadBytes);
}

std::size_t StoredFile::read(char* buffer, std::size_t size) {
  std::size_t filled = in_memory_.copy(buffer, size);
  in_memory_.remove_prefix(filled);
  filled += read_descriptor(buffer + filled, size - filled);
  bytes_read_ += filled;
  return filled;
}

void StoredFile::seek_past(std::uint64_t bytes) {
  const std::size_t held = std::min<std::uint64_t>(bytes, in_memory_.size());
  in_memory_.remove_prefix(held);
  if (bytes > held && lseek(descriptor_, static_cast<off_t>(bytes - held), SEEK_CUR) < 0) fail();
  bytes_read_ += bytes;
}

std::size_t StoredFile::read_descriptor(char* buffer, std::size_t size) {
  std::size_t filled = 0;
  if (watch_) watch_->begin();
  while (filled < size && descriptor_ >= 0) {
    if (watch_) watch_->await(descriptor_, POLLIN, bytes_read_ + filled);
    const ssize_t got = ::read(descriptor_, buffer + filled, size - filled);
    if (got > 0) {
      filled += static_cast<std::size_t>(got);
    } else if (got == 0) {
      if (!mappable_) close(std::exchange(descriptor_, -1));
      break;
    } else if (errno != EINTR && errno != EAGAIN) {
      fail();
    }
  }
  return filled;
}

std::unique_ptr<MappedFile> StoredFile::map() const {
  return mappable_ ? MappedFile::map(descriptor_, *mappable_, name_) : nullptr;
}

void StoredFile::fail() const {
  const std::error_code error(errno, std::generic_category());
  throw FileError(fmt::format("{}: cannot read it: {}", name_, error.message()), error);
}

}  // namespace divgroup
