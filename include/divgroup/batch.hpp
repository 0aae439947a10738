#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "divgroup/distance.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/values.hpp"
#include "divgroup/vectors.hpp"

// Farthest-first in each of many matrices at once: an image's tokens, a query's passages, a cloud's
// points. All strides count elements, and may be negative or zero.
namespace divgroup {

/// Matrices of one shape, the *items*, in the caller's memory.
struct BatchView {
  const void* data = nullptr;  ///< The element at item 0, row 0, column 0.
  NumberType type = NumberType::kFloat32;
  std::size_t items = 0;
  std::size_t rows = 0;  ///< In each item.
  std::size_t columns = 0;
  std::ptrdiff_t item_stride = 0;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t column_stride = 1;
};

/// A byte for each row of each item. The row takes part unless it is 0.
struct MaskView {
  const std::uint8_t* data = nullptr;
  std::size_t items = 0;
  std::size_t rows = 0;
  std::ptrdiff_t item_stride = 0;
  std::ptrdiff_t row_stride = 1;
};

/// Starts an item from the row whose nearest other row is farthest, as DivPrune does.
struct Isolated {};

/// An item's first pick: by default its best score, or else the first row that has a vector and is
/// not masked. Or one position for all items, or one for each, or Isolated.
using BatchFirst = std::variant<std::monostate, std::int64_t, Values<std::int64_t>, Isolated>;

struct BatchOptions {
  std::size_t limit = 0;  ///< The picks of each item. It may pass the number of rows.
  Metric metric = Metric::kCosine;
  std::optional<MaskView> mask = {};  ///< Masked rows, and their scores, may hold anything.
  BatchFirst first = {};

  /// A row for each item, and a column for each of its rows. See OrderOptions::scores.
  std::optional<MatrixView> scores = {};
  std::optional<double> diversity = {};
};

/// What follows an item's picks once its rows run out.
inline constexpr std::int64_t kNoPick = -1;

/// Writes `limit` positions for each item: what farthest_first() gives for the rows that the mask
/// keeps, and then kNoPick. Throws InputError, naming the item, wherever farthest_first() would,
/// and for a `first` that is masked. Device::kAuto is the CPU.
DIVGROUP_API void farthest_first_batch(const BatchView& batch, const BatchOptions& options,
                                       std::span<std::int64_t> picks,
                                       const Execution& execution = {});

/// The same, into a new vector.
DIVGROUP_API std::vector<std::int64_t> farthest_first_batch(const BatchView& batch,
                                                            const BatchOptions& options,
                                                            const Execution& execution = {});

/// What a caller lends to farthest_first_batch_on_gpu(), on the GPU that holds the batch.
struct GpuWork {
  void* stream = nullptr;  ///< A cudaStream_t; null is CUDA's legacy default stream.
  void* memory = nullptr;  ///< Aligned to 16 bytes. It is in use until the stream has run the call.
  std::size_t bytes = 0;   ///< At least batch_work_bytes().
};

/// The work space that a batch on a GPU needs, which may be none. It goes by that GPU, the shapes
/// and the options, never by the values.
DIVGROUP_API std::size_t batch_work_bytes(const BatchView& batch, const BatchOptions& options);

/// Queues farthest_first_batch() as at most three kernels, and returns. It neither allocates,
/// copies nor waits, so a CUDA graph can capture it. The batch, the mask, the scores, a `first` for
/// each item and `picks` all lie on one GPU, aligned to their elements' size. Wrong shapes throw,
/// but an item whose values the host would refuse is kNoPick throughout.
DIVGROUP_API void farthest_first_batch_on_gpu(const BatchView& batch, const BatchOptions& options,
                                              std::span<std::int64_t> picks, const GpuWork& work);

}  // namespace divgroup
