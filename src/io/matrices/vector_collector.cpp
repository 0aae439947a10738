#include "io/matrices/vector_collector.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "divgroup/limits.hpp"
#include "io/stream/messages.hpp"
#include "support/progress.hpp"
#include "support/text.hpp"
#include "support/thread_team.hpp"

namespace divgroup {
namespace {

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
  return all_finite<std::uint16_t>(values, type == NumberType::kFloat16 ? 0x1fU << 10 : 0xffU << 7);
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
                                 GatheredRows& gathered, const Execution& execution)
    : file_(file),
      shape_(shape),
      type_(type),
      row_bytes_(shape.dimensions * size_of(type)),
      execution_(execution),
      gathered_(gathered),
      vectors_(gathered.copy_for(file, shape.dimensions)) {}

char* VectorCollector::room(std::size_t rows) {
  filling_.resize(std::max(filling_.size(), rows * row_bytes_));
  return filling_.data();
}

void VectorCollector::add(std::size_t rows, std::span<const std::string_view> words) {
  const std::string_view values(filling_.data(), rows * row_bytes_);
  for (std::size_t row = all_finite(values, type_) ? rows : 0; row < rows; ++row) {
    if (all_finite(values.substr(row * row_bytes_, row_bytes_), type_)) continue;
    fail_at(file_, kWholeFile, "row {} (counting from 0){} holds NaN or infinity; mend or drop it",
            rows_ + row,
            words.empty() ? "" : fmt::format(", the vector of {},", excerpt(words[row])));
  }
  for (const std::string_view word : words) words_.push_back(word);
  rows_ += rows;

  wait_for_append();
  // A stream's stated size is believed once it has given a mebibyte.
  if (!fits_ && shape_.rows > 0 && (file_.size() || rows_ * row_bytes_ >= 1 << 20)) {
    gathered_.check_room_for(shape_.rows);
    fits_ = true;
  }
  if (rows_ > reserved_) make_room();
  filling_.swap(appending_);
  const MatrixView batch = {.data = values.data(),
                            .type = type_,
                            .rows = rows,
                            .columns = shape_.dimensions,
                            .row_stride = static_cast<std::ptrdiff_t>(shape_.dimensions)};
  const bool alone = resolve_threads(execution_.threads) == 1;
  // Given both ways, it defers the work if no thread can be started.
  append_ = std::async(alone ? std::launch::deferred : std::launch::async | std::launch::deferred,
                       [this, batch] { vectors_.append(batch, {.threads = execution_.threads}); });
}

// Growing the result holds two copies of it for a moment, while room that is never touched costs
// nothing. So it aims at the stated size, or above an estimate, in steps of 16 times: a size that a
// compressed file or a pipe merely claims then takes little memory before it proves false.
void VectorCollector::make_room() {
  reserved_ = shape_.rows;
  if (reserved_ == 0 && file_.size()) {
    reserved_ = std::max(2 * rows_, *file_.size() / (4 * shape_.dimensions));  // at 4 bytes a value
  } else if (reserved_ == 0) {
    reserved_ = 4 * rows_;
  }
  while (!file_.size() && reserved_ / 16 >= rows_) reserved_ /= 16;
  reserved_ = std::max(rows_, std::min<std::uint64_t>(reserved_, limits::kWords));
  gathered_.reserve(reserved_);
}

void VectorCollector::wait_for_append() {
  if (append_.valid()) append_.get();
}

WordList VectorCollector::finish() {
  wait_for_append();
  if (rows_ == 0) fail_as_without_vectors(file_);
  return std::move(words_);
}

}  // namespace divgroup
