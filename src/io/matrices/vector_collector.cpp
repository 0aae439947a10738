#include "io/matrices/vector_collector.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "divgroup/limits.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/text.hpp"
#include "support/progress.hpp"
#include "support/thread_team.hpp"

namespace divgroup {
namespace {

/// Large enough that the allocator returns a slab to the system as soon as it is freed.
constexpr std::size_t kSlabBytes = 36 << 20;

/// NaN and infinity have every bit of the exponent set.
template <class Bits>
bool all_finite(std::string_view values, Bits exponent) {
  Bits found = 0;
  for (std::size_t at = 0; at < values.size() / sizeof(Bits); ++at) {
    Bits bits = 0;
    std::memcpy(&bits, values.data() + at * sizeof bits, sizeof bits);
    found |= (bits & exponent) == exponent ? 1 : 0;
  }
  return found == 0;
}

bool all_finite(std::string_view values, NumberType type) {
  if (type == NumberType::kFloat64) return all_finite<std::uint64_t>(values, 0x7ffULL << 52);
  if (type == NumberType::kFloat32) return all_finite<std::uint32_t>(values, 0xffU << 23);
  return all_finite<std::uint16_t>(values, 0x1fU << 10);
}

}  // namespace

void check_shape(const InputFile& file, const Shape& shape, std::size_t value_bytes) {
  if (shape.rows == 0 || shape.rows > limits::kWords || shape.dimensions == 0 ||
      shape.dimensions > limits::kDimensions) {
    fail_at(file, kWholeFile,
            "it claims {} vectors of {} dimensions; the limits are 1 to {} vectors and 1 to {} "
            "dimensions",
            shape.rows, shape.dimensions, limits::kWords, limits::kDimensions);
  }
  if (file.size() && shape.rows * shape.dimensions * value_bytes > *file.size()) {
    fail_at(file, kWholeFile,
            "its header claims {} vectors of {} dimensions, which its {} bytes cannot hold; get a "
            "whole copy, or mend the header",
            shape.rows, shape.dimensions, *file.size());
  }
}

void fail_as_without_vectors(const InputFile& file) {
  fail_at(file, kWholeFile, "it holds no vectors; each line needs a word and its numbers");
}

VectorCollector::VectorCollector(const InputFile& file, const Shape& shape, NumberType type,
                                 const Execution& execution)
    : file_(file),
      type_(type),
      row_bytes_(shape.dimensions * size_of(type)),
      execution_(execution),
      result_{{}, Vectors(shape.dimensions)},
      reserved_(shape.rows != 0 && file.size()) {
  if (!reserved_) return;
  result_.vectors.reserve(shape.rows);
  index_.reserve(shape.rows);
}

char* VectorCollector::room(std::size_t rows) {
  filling_.resize(std::max(filling_.size(), rows * row_bytes_));
  return filling_.data();
}

void VectorCollector::add(std::span<const std::string_view> words) {
  char* values = filling_.data();
  std::vector<HashedWord> hashed;
  hashed.reserve(words.size());
  for (const std::string_view word : words) {
    if (!word.empty()) hashed.emplace_back(word);
  }
  const std::size_t known = result_.words.size();
  std::vector<std::uint32_t> indices;
  index_.find_or_append_all(result_.words, hashed, indices);
  const bool finite = all_finite({values, words.size() * row_bytes_}, type_);
  std::size_t kept = 0;
  auto index = indices.begin();
  for (std::size_t row = 0; row < words.size(); ++row, ++rows_) {
    if (words[row].empty()) {
      blank_words_.add(kWholeFile);
      continue;
    }
    const char* vector = values + row * row_bytes_;
    if (!finite && !all_finite({vector, row_bytes_}, type_)) {
      fail_at(file_, kWholeFile,
              "row {} (counting from 0), the vector of {}, holds NaN or infinity; mend or drop it",
              rows_, excerpt(words[row]));
    }
    if (*index++ == known + kept) {
      if (kept != row) std::memcpy(values + kept * row_bytes_, vector, row_bytes_);
      ++kept;
    } else if (repeats_++ == 0) {
      first_repeat_ = excerpt(words[row]);
    }
  }

  const std::string_view fresh(values, kept * row_bytes_);
  if (reserved_) {
    wait_for_append();
    filling_.swap(appending_);
    const bool alone = resolve_threads(execution_.threads) == 1;
    // Given both ways, it defers the work if no thread can be started.
    append_ = std::async(alone ? std::launch::deferred : std::launch::async | std::launch::deferred,
                         [this, fresh] { append(fresh); });
    return;
  }
  if (slabs_.empty()) {
    slabs_.emplace_back(fresh);  // all that a small file needs
    return;
  }
  if (slabs_.back().size() + fresh.size() > slabs_.back().capacity()) {
    slabs_.emplace_back().reserve(kSlabBytes);
    advise_huge_pages(slabs_.back().data(), kSlabBytes);
  }
  slabs_.back() += fresh;
}

void VectorCollector::append(std::string_view values) {
  const std::size_t columns = result_.vectors.dimensions();
  result_.vectors.append({.data = values.data(),
                          .type = type_,
                          .rows = values.size() / row_bytes_,
                          .columns = columns,
                          .row_stride = static_cast<std::ptrdiff_t>(columns)},
                         {.threads = execution_.threads});
}

void VectorCollector::wait_for_append() {
  if (append_.valid()) append_.get();
}

WordVectors VectorCollector::finish() {
  wait_for_append();
  result_.vectors.reserve(result_.words.size());
  for (; !slabs_.empty(); slabs_.pop_front()) {
    report_progress(execution_, "normalising", result_.vectors.size(), result_.words.size());
    append(slabs_.front());
  }
  blank_words_.report(file_, execution_);
  if (result_.words.empty()) fail_as_without_vectors(file_);
  if (repeats_ > 0) {
    warn(execution_,
         message_at(file_, kWholeFile,
                    "kept the first vector of each repeated word, such as {}, and dropped {}",
                    first_repeat_, repeats_));
  }
  return std::move(result_);
}

}  // namespace divgroup
