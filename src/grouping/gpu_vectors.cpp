#include "grouping/gpu_vectors.hpp"

#include <algorithm>
#include <utility>

#include "backend/device/choose_backend.hpp"
#include "data/directions.hpp"
#include "data/normalise.hpp"
#include "divgroup/evaluate.hpp"
#include "grouping/diverse/group_distance.hpp"
#include "grouping/methods.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "support/large_vector.hpp"
#include "support/memory.hpp"
#include "support/progress.hpp"

namespace divgroup {
namespace {

struct HostCopy final : RowKeeper {
  LargeVector<double> memory;  // aligned for every type
};

void add_host_copy(RowsInPlace& rows, Backend& backend, const DeviceMatrix& matrix,
                   const Execution& execution) {
  const MatrixView& view = matrix.view;
  const std::size_t row_bytes = view.columns * size_of(view.type);
  check_memory_for_rows("copying", view.rows, row_bytes);
  const auto copy = std::make_shared<HostCopy>();
  copy->memory.resize(view.rows * row_bytes / sizeof(double) + 1);
  backend.copy_to_host(matrix, reinterpret_cast<std::byte*>(copy->memory.data()),
                       progress_of(execution, "copying vectors"));
  rows.add({copy->memory.data(), view.type, view.rows, view.columns,
            static_cast<std::ptrdiff_t>(view.columns)});
  rows.keeper = copy;
}

}  // namespace

Vectors vectors_on_gpu(const DeviceMatrix& matrix, Method method, const Execution& execution) {
  check_matrix_shape(matrix.view.rows, matrix.view.columns);
  if (matrix.view.rows == 0) return Vectors(matrix.view.columns);
  const auto backend = backend_holding(matrix, execution, check_orders);
  auto [lengths, detail] = backend->measure(matrix);
  for (std::size_t row = 0; row < lengths.size(); ++row) check_finite_row(row, lengths[row]);
  RowsInPlace rows;
  rows.on_gpu = matrix;
  if (entry_of(method).reads_rows_on_host) add_host_copy(rows, *backend, matrix, execution);
  return measured_in_place(std::move(rows), matrix.view.columns, std::move(lengths),
                           std::move(detail));
}

std::optional<double> mean_distance_of(const Vectors& vectors, const GroupResult& result,
                                       const Execution& execution) {
  const DeviceMatrix* matrix = gpu_matrix_of(vectors);
  if (matrix == nullptr)
    return mean_intra_distance(vectors, result.group_of, result.groups, result.per_word);

  std::vector<std::pair<std::uint32_t, std::uint32_t>> members;  // a group, and a row of the matrix
  const auto& chosen = directions_of(vectors).in_place->chosen;
  for (std::size_t at = 0; at < result.group_of.size(); ++at) {
    const auto word = static_cast<std::uint32_t>(at / result.per_word);
    if (!vectors.is_missing(word))
      members.emplace_back(result.group_of[at], chosen ? (*chosen)[word] : word);
  }
  std::ranges::sort(members);
  std::vector<std::uint32_t> rows;  // of the groups that have pairs
  std::vector<std::size_t> starts = {0};
  for (std::size_t at = 0; at < members.size(); ++at) {
    rows.push_back(members[at].second);
    if (at + 1 < members.size() && members[at + 1].first == members[at].first) continue;
    rows.size() - starts.back() > 1 ? starts.push_back(rows.size()) : rows.pop_back();
  }
  if (rows.empty()) return std::nullopt;

  const std::vector<double> squared =
      backend_holding(*matrix, execution, check_orders)->squared_sums(*matrix, rows, starts);
  std::vector<std::optional<double>> distances;
  distances.reserve(squared.size());
  for (std::size_t run = 0; run < squared.size(); ++run) {
    distances.emplace_back(
        distance_of_squared_sum(squared[run], static_cast<double>(starts[run + 1] - starts[run])));
  }
  return mean_of_known(distances);
}

}  // namespace divgroup
