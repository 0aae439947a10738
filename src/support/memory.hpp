#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "divgroup/memory.hpp"

namespace divgroup {

/// The most memory that the process could still get. Only the anonymous pages of programs count as
/// taken, as the system may give up any cache, and what is not known counts in its favour.
struct MemoryRoom {
  std::uint64_t bytes = UINT64_MAX;
  std::string_view bound;  ///< What sets it, for a message.
};

/// `root` is the folder that holds proc/ and sys/.
MemoryRoom memory_room(const std::filesystem::path& root = "/");

/// check_memory() for a job, such as "ordering", that takes at least `row_bytes` for each row.
void check_memory_for_rows(std::string_view job, std::uint64_t rows, std::uint64_t row_bytes,
                           std::string_view remedy = {});

/// The same for Vectors that hold their rows.
void check_memory_for_copy(std::uint64_t rows, std::uint64_t dimensions);

}  // namespace divgroup
