#include "io/matrices/gathered_rows.hpp"

#include <algorithm>
#include <utility>

#include "data/while_unchanged.hpp"
#include "divgroup/limits.hpp"
#include "io/stream/messages.hpp"
#include "support/memory.hpp"
#include "support/text.hpp"

namespace divgroup {

struct GatheredRows::Maps final : RowKeeper {
  void check() const override {
    BusGuard::renew();
    for (const auto& file : files) file->check();
  }

  std::vector<std::unique_ptr<MappedFile>> files;
};

// Shards are mapped even for a copy, whose size is then known before it is made.
GatheredRows::GatheredRows(std::size_t files, bool in_place, const Execution& execution)
    : has_shards_(files > 1),
      in_place_(in_place),
      execution_(execution),
      maps_(in_place || has_shards_ ? std::make_shared<Maps>() : nullptr) {}

std::size_t GatheredRows::size() const { return maps_ ? mapped_rows_ : copy_.size(); }

std::unique_ptr<MappedFile> GatheredRows::map(const InputFile& file) const {
  return maps_ ? file.map() : nullptr;
}

void GatheredRows::add(const InputFile& file, std::unique_ptr<MappedFile> mapped,
                       const MatrixView& rows) {
  check_width(file, rows.columns);
  maps_->files.push_back(std::move(mapped));
  shards_.push_back({rows, file.name()});
  mapped_rows_ += rows.rows;
}

void GatheredRows::check_order_of_columns(const InputFile& file,
                                          const std::vector<std::string>& names) {
  if (columns_.empty()) {
    columns_ = names;
    columns_file_ = file.name();
  }
  if (names == columns_ || !std::ranges::is_permutation(names, columns_)) return;
  const auto [own, first] = std::ranges::mismatch(names, columns_);
  fail_at(file, kWholeFile, "it has the column {} where {} has {}; save them in one order",
          excerpt(*own), columns_file_, excerpt(*first));
}

Vectors& GatheredRows::copy_for(const InputFile& file, std::size_t dimensions) {
  check_width(file, dimensions);
  if (copy_.dimensions() == 0) {
    copy_ = shards_.empty() ? Vectors(dimensions) : mapped_vectors().held(execution_);
    maps_.reset();
    shards_.clear();
  }
  earlier_rows_ = copy_.size();
  return copy_;
}

// A limit on address space has counted what is reserved.
void GatheredRows::check_room_for(std::size_t rows) const {
  if (earlier_rows_ + rows > reserved_) check_memory_for_copy(rows, dimensions_);
}

// Doubling keeps the time of many shards linear.
void GatheredRows::reserve(std::size_t rows) {
  if (earlier_rows_ + rows <= reserved_) return;
  reserved_ = std::min<std::size_t>(earlier_rows_ + std::max(rows, earlier_rows_), limits::kWords);
  copy_.reserve(reserved_);
}

Vectors GatheredRows::finish() {
  if (!maps_) return std::move(copy_);
  return in_place_ ? mapped_vectors() : mapped_vectors().held(execution_);
}

void GatheredRows::check_width(const InputFile& file, std::size_t dimensions) {
  if (dimensions_ == 0) {
    dimensions_ = dimensions;
    first_name_ = file.name();
  }
  if (dimensions == dimensions_) return;
  fail_at(
      file, kWholeFile,
      "row 0 (counting from 0) has {} values, but those of {} have {}; give shards of one matrix",
      dimensions, first_name_, dimensions_);
}

Vectors GatheredRows::mapped_vectors() const {
  return while_unchanged(maps_.get(), execution_, [&](const Execution& watched) {
    return Vectors::in_place(shards_, maps_, watched);
  });
}

}  // namespace divgroup
