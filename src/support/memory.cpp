#include "support/memory.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>

#include "support/out_of_memory.hpp"

namespace divgroup {
namespace {

/// Filling so much takes some fifty times as long as the check.
constexpr std::uint64_t kLeastChecked = 32 << 20;

/// The number after `key` at the start of a line, or with no key the file's first. "max" is none.
std::optional<std::uint64_t> figure_in(const std::filesystem::path& path,
                                       std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    std::uint64_t figure = 0;
    if (!(std::istringstream(line.substr(key.size())) >> figure)) break;
    return line.ends_with(" kB") ? figure * 1024 : figure;
  }
  return std::nullopt;
}

std::uint64_t left_of(std::uint64_t limit, std::uint64_t used) {
  return limit - std::min(limit, used);
}

/// What one cgroup leaves, of either version.
std::uint64_t room_in_cgroup(const std::filesystem::path& group, bool v2, std::uint64_t free_swap) {
  const auto limit = figure_in(group / (v2 ? "memory.max" : "memory.limit_in_bytes"));
  if (!limit || *limit >> 62 != 0) return UINT64_MAX;
  const auto held = [&](const std::string& key) {
    return figure_in(group / "memory.stat", v2 ? key : "total_" + key).value_or(0);
  };
  const auto most = [&](const char* file) { return figure_in(group / file).value_or(UINT64_MAX); };
  // Version 1 limits memory and swap together.
  const std::uint64_t swap =
      v2 ? left_of(most("memory.swap.max"), figure_in(group / "memory.swap.current").value_or(0))
         : left_of(most("memory.memsw.limit_in_bytes"), *limit + held("swap "));
  return left_of(*limit + std::min(swap, free_swap), held("active_anon ") + held("inactive_anon "));
}

/// The least that the process's cgroup and those above it leave. In a container the mount's top is
/// often the process's own, and the folders of its path are missing.
std::uint64_t room_in_cgroups(const std::filesystem::path& root, std::uint64_t free_swap) {
  std::uint64_t room = UINT64_MAX;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool v2 = line.starts_with("0::/");
    const std::size_t path = line.find(":/");
    if (!v2 && line.find(":memory:/") == std::string::npos) continue;
    if (line.find("/..") != std::string::npos) continue;  // outside what is mounted
    std::filesystem::path group = root / (v2 ? "sys/fs/cgroup" : "sys/fs/cgroup/memory");
    room = std::min(room, room_in_cgroup(group, v2, free_swap));
    for (const auto& part : std::filesystem::path(line.substr(path + 2)))
      room = std::min(room, room_in_cgroup(group /= part, v2, free_swap));
  }
  return room;
}

std::string in_binary_units(std::uint64_t bytes) {
  const double mebibytes = static_cast<double>(bytes) / (1 << 20);
  return mebibytes < 10240 ? fmt::format("{:.0f} MiB", mebibytes)
                           : fmt::format("{:.1f} GiB", mebibytes / 1024);
}

}  // namespace

MemoryRoom memory_room(const std::filesystem::path& root) {
  MemoryRoom room;
  const auto lower_to = [&](std::uint64_t bytes, std::string_view bound) {
    if (bytes < room.bytes) room = {bytes, bound};
  };
  const auto machine = [&](std::string_view key) { return figure_in(root / "proc/meminfo", key); };
  const std::uint64_t free_swap = machine("SwapFree:").value_or(0);
  // Not MemAvailable, which leaves out caches such as that of ZFS.
  const std::uint64_t held =
      machine("Active(anon):").value_or(0) + machine("Inactive(anon):").value_or(0);
  if (const auto total = machine("MemTotal:"))
    lower_to(left_of(*total + free_swap, held), "the machine");
  lower_to(room_in_cgroups(root, free_swap), "the limit on its container or cgroup");
  const auto own_limit = [&](auto resource, std::string_view key, std::string_view bound) {
    rlimit limit = {};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
    lower_to(left_of(limit.rlim_cur, figure_in(root / "proc/self/status", key).value_or(0)), bound);
  };
  own_limit(RLIMIT_AS, "VmSize:", "its limit on address space (ulimit -v)");
  own_limit(RLIMIT_DATA, "VmData:", "its limit on data (ulimit -d)");
  return room;
}

void check_memory(std::uint64_t bytes, std::string_view purpose, std::string_view remedy) {
  if (bytes < kLeastChecked) return;
  const MemoryRoom room = memory_room();
  // What the allocator has kept of freed memory may serve too.
  if (bytes <= room.bytes || bytes - room.bytes <= mallinfo2().fordblks) return;
  throw OutOfMemory(fmt::format(
      "out of memory: {} needs at least {} more, but {} leaves this process {}; give it more "
      "memory{}{}",
      purpose, in_binary_units(bytes), room.bound, in_binary_units(room.bytes),
      remedy.empty() ? "" : ", or ", remedy));
}

void check_memory_for_rows(std::string_view job, std::uint64_t rows, std::uint64_t row_bytes,
                           std::string_view remedy) {
  if (rows * row_bytes < kLeastChecked) return;
  check_memory(rows * row_bytes, fmt::format("{} {} rows", job, rows),
               remedy.empty() ? "use fewer rows or dimensions" : remedy);
}

void check_memory_for_copy(std::uint64_t rows, std::uint64_t dimensions) {
  check_memory_for_rows(
      "a copy of", rows, 4 * dimensions,
      "have them read in place, as floats in C order are from an array or an uncompressed .npy");
}

}  // namespace divgroup
