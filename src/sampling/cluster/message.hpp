#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "divgroup/error.hpp"

// What a cluster's client and workers say. Both run the same code, so values travel as their bytes.
namespace divgroup {

enum class Topic : std::uint8_t {
  // These need no job.
  kMeasure,
  kRows,
  kGaps,

  kBeginOrder,
  kRemove,
  kStart,
  kAdd,
  kEqualPoints,
  kForemost,
  kOwners,

  kBeginNeighbours,
  kScales,
  kSums,
  kFind,
};

class MessageWriter {
 public:
  template <class... T>
  void put(const T&... values) {
    static_assert((std::is_trivially_copyable_v<T> && ...));
    (bytes_.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  }

  /// Without their number.
  template <class Range>
  void put_each(const Range& values) {
    const auto bytes = std::as_bytes(std::span(values));
    if (!bytes.empty()) bytes_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }

  template <class Range>
  void put_list(const Range& values) {
    put(std::uint64_t{std::size(values)});
    put_each(values);
  }

  [[nodiscard]] std::string& bytes() { return bytes_; }

 private:
  std::string bytes_;
};

/// The bytes must outlive it.
class MessageReader {
 public:
  explicit MessageReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool empty() const { return rest_.empty(); }

  std::string_view take(std::size_t count, std::size_t size = 1) {
    if (count > rest_.size() / size) throw InputError("a message of the cluster was cut short");
    const std::string_view taken = rest_.substr(0, count * size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class T>
  void get_each(std::span<T> values) {
    const std::string_view bytes = take(values.size(), sizeof(T));
    if (!bytes.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
  }

  template <class T>
  T get() {
    T value{};
    get_each(std::span(&value, 1));
    return value;
  }

  template <class T>
  std::vector<T> get_list() {
    const std::string_view bytes = take(get<std::uint64_t>(), sizeof(T));
    std::vector<T> values(bytes.size() / sizeof(T));
    MessageReader(bytes).get_each(std::span(values));
    return values;
  }

  std::string_view get_text() { return take(get<std::uint64_t>()); }

 private:
  std::string_view rest_;
};

/// One topic as the client writes it: a part for all workers, and one for each.
struct Letter {
  explicit Letter(std::size_t workers) : each(workers) {}

  MessageWriter all;
  std::vector<MessageWriter> each;
};

/// The same, as a worker reads it.
struct ReceivedLetter {
  Topic topic;
  MessageReader all;
  MessageReader own;
};

/// A request has some of a job's *news*, which change a worker, and then perhaps a *question*.
struct RequestHead {
  std::uint64_t job = 0;  ///< 0 leaves the worker's job as it is.
  std::uint64_t first_news = 0;
  std::uint64_t news = 0;
};

/// Warnings follow it, and then the answer if there is one.
struct AnswerHead {
  std::uint64_t heard = 0;  ///< Of the job's news.
  std::uint32_t answered = 0;
  std::uint32_t warnings = 0;
};

}  // namespace divgroup
