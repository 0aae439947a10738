#include "io/stream/mapped_file.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <ctime>
#include <thread>
#include <utility>

#include "divgroup/error.hpp"
#include "support/rounding.hpp"

namespace divgroup {
namespace {

/// Linux allows a process 65,530 maps by default, and its allocator and threads need some.
constexpr std::size_t kMostMaps = 60'000;

std::size_t in_whole_pages(std::size_t bytes) {
  return round_up(bytes, static_cast<std::size_t>(sysconf(_SC_PAGESIZE)));
}

/// Files are dated by a clock that ticks every few milliseconds, so a second write within one tick
/// would not show.
void wait_for_tick_after(const timespec& written) {
  for (timespec now = {}; clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 &&
                          now.tv_sec == written.tv_sec && now.tv_nsec == written.tv_nsec;) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

}  // namespace

std::unique_ptr<MappedFile> MappedFile::map(int descriptor, const struct stat& opened,
                                            const std::string& name) {
  if (BusGuard::count() >= kMostMaps) return nullptr;
  wait_for_tick_after(opened.st_mtim);
  const auto size = static_cast<std::size_t>(opened.st_size);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) return nullptr;
  try {
    return std::make_unique<MappedFile>(std::string_view(static_cast<char*>(start), size), opened,
                                        name);
  } catch (...) {
    munmap(start, size);
    throw;
  }
}

MappedFile::MappedFile(std::string_view bytes, const struct stat& opened, std::string name)
    : bytes_(bytes), opened_(opened), name_(std::move(name)) {
  std::error_code ignored;
  path_ = std::filesystem::absolute(name_, ignored);
  guard_.emplace(bytes_.data(), in_whole_pages(bytes_.size()));
}

MappedFile::~MappedFile() {
  guard_.reset();
  munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

/// Empty if the file has no name any more.
std::optional<struct stat> MappedFile::status_now() const {
  struct stat now = {};
  const auto is_at = [&](const std::filesystem::path& path) {
    return stat(path.c_str(), &now) == 0 && now.st_dev == opened_.st_dev &&
           now.st_ino == opened_.st_ino;
  };
  if (is_at(path_)) return now;
  const auto start = reinterpret_cast<std::uintptr_t>(bytes_.data());
  const std::string link =
      fmt::format("/proc/self/map_files/{:x}-{:x}", start, start + in_whole_pages(bytes_.size()));
  std::error_code ignored;
  return is_at(std::filesystem::read_symlink(link, ignored)) ? std::optional(now) : std::nullopt;
}

void MappedFile::check() const {
  const struct stat now = status_now().value_or(opened_);
  const bool written = now.st_size != opened_.st_size ||
                       now.st_mtim.tv_sec != opened_.st_mtim.tv_sec ||
                       now.st_mtim.tv_nsec != opened_.st_mtim.tv_nsec;
  if (!written && !(guard_ && guard_->tripped())) return;
  const char* fate = now.st_size < opened_.st_size ? "was cut short"
                     : written                     ? "was written to"
                                                   : "was cut short, or could not be read,";
  throw FileError(
      fmt::format("{}: it {} while it was in use; read it again once it is whole", name_, fate),
      std::make_error_code(std::errc::io_error));
}

}  // namespace divgroup
