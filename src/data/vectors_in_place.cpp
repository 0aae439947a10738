#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "data/directions.hpp"
#include "divgroup/error.hpp"
#include "support/memory.hpp"
#include "support/progress.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

Directions directions_of(const Vectors& vectors, bool centred) {
  const Vectors::Detail& detail = vectors.detail_;
  return {.stride = vectors.stride(),
          .held = centred ? detail.directions.data() : vectors.directions_.data(),
          .in_place = vectors.in_place_.get(),
          .lengths = centred ? detail.lengths.data() : vectors.lengths_.data(),
          .origin = centred ? detail.origin.data() : nullptr};
}

Vectors measured_in_place(RowsInPlace rows, std::size_t dimensions, std::vector<double> lengths,
                          Vectors::Detail detail) {
  Vectors vectors(dimensions);
  vectors.in_place_ = std::make_shared<RowsInPlace>(std::move(rows));
  vectors.lengths_ = std::move(lengths);
  vectors.detail_ = std::move(detail);
  return vectors;
}

Vectors Vectors::in_place(std::span<const MatrixShard> shards,
                          std::shared_ptr<const RowKeeper> keeper, const Execution& execution) {
  if (shards.empty()) throw InputError("there are no shards of vectors; give at least one");
  const auto name_of = [&](const MatrixShard& shard) {
    return shard.name.empty() ? fmt::format("shard {}", &shard - shards.data()) : shard.name;
  };
  const auto with_rows = std::ranges::find_if(shards, [](auto& one) { return one.view.rows > 0; });
  const MatrixShard& model = with_rows != shards.end() ? *with_rows : shards.front();
  Vectors vectors(model.view.columns);
  auto rows = std::make_shared<RowsInPlace>();
  std::size_t size = 0;
  for (const MatrixShard& shard : shards) {
    if (shard.view.rows > 0 && shard.view.columns != model.view.columns) {
      throw InputError(fmt::format(
          "{}: row {} (counting from 0) has {} values, but those of {} have {}", name_of(shard),
          shard.first_row, shard.view.columns, name_of(model), model.view.columns));
    }
    check_matrix_shape(shard.view.rows, model.view.columns);
    size += shard.view.rows;
    rows->add(shard.view);
  }
  rows->keeper = std::move(keeper);
  const auto side_by_side = [](const MatrixView& shard) {
    return shard.column_stride == 1 || shard.columns == 1;
  };
  if (std::ranges::all_of(rows->shards, side_by_side)) vectors.in_place_ = rows;
  if (!vectors.is_in_place()) check_memory_for_copy(size, vectors.dimensions());
  vectors.reserve(size);

  Execution of_shard = execution;
  std::size_t done = 0;
  of_shard.on_progress = [&](const Progress& now) {
    report_progress(execution, "normalising", done + now.done, size);
    return true;
  };
  for (const MatrixShard& shard : shards) {
    if (shard.view.rows > 0) vectors.add(shard, of_shard);
    done += shard.view.rows;
  }
  if (rows->keeper) rows->keeper->check();
  return vectors;
}

Vectors Vectors::in_place(const MatrixView& matrix, const Execution& execution) {
  const MatrixShard only = {matrix};
  return in_place({&only, 1}, {}, execution);
}

Vectors Vectors::held(const Execution& execution) const {
  Vectors copy = *this;
  if (!is_in_place()) return copy;
  check_unchanged();
  check_memory_for_copy(size(), dimensions_);
  copy.in_place_.reset();
  copy.directions_.resize(size() * stride());
  copy.detail_.directions.resize(detail_.lengths.size() * stride());
  const auto write = [&](std::size_t row, std::size_t end, unsigned thread) {
    if (thread == 0) report_progress(execution, "normalising", row, size());
    for (; row < end; ++row) {
      directions_of(*this).of(row, &copy.directions_[row * stride()]);
      if (!detail_.lengths.empty())
        directions_of(*this, true).of(row, &copy.detail_.directions[row * stride()]);
    }
  };
  ThreadTeam(execution.threads).run_ranges(size(), (1 << 19) / stride() + 1, write);
  check_unchanged();
  return copy;
}

void Vectors::check_unchanged() const {
  if (is_in_place() && in_place_->keeper) in_place_->keeper->check();
}

void Vectors::refuse_direction() {
  throw InputError("Vectors: rows in place hold no directions; take them from held()");
}

}  // namespace divgroup
