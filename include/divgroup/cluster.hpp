#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "divgroup/distance.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/medoids.hpp"
#include "divgroup/vectors.hpp"

// Picks rows of a matrix that is spread over several machines, with the bytes of a single one. The
// library makes and answers the messages, and the caller carries them, as Python does with Dask.
// All machines must run the same version, and trust one another.
namespace divgroup {

class WorkerState;

/// Holds some chunks of the matrix, and answers the client. All else that it knows can be told to
/// it again, so a lost worker is replaced by a new one of the same chunks.
class DIVGROUP_API ClusterWorker {
 public:
  /// The chunks come in the matrix's order. They must outlive this, and a row's values must lie
  /// side by side. Nothing is read yet.
  explicit ClusterWorker(std::span<const MatrixShard> chunks);
  ClusterWorker(ClusterWorker&& other) noexcept;
  ClusterWorker& operator=(ClusterWorker&& other) noexcept;
  ~ClusterWorker();

  /// The least memory that a job takes beside chunks of this size.
  [[nodiscard]] static std::uint64_t least_bytes(std::uint64_t rows, std::uint64_t columns);

  /// A request may come twice. The device and the threads of a job's first request serve all of it,
  /// and its threads sleep between requests. Warnings go to the client.
  std::string answer(std::string_view to_all, std::string_view to_this,
                     const Execution& execution = {});

 private:
  std::unique_ptr<WorkerState> state_;
};

struct ClusterMatrix {
  struct Chunk {
    std::size_t rows = 0;
    std::size_t worker = 0;  ///< Workers are numbered from 0.
  };
  struct Request {
    std::size_t worker = 0;
    std::string to_this;
  };

  std::vector<Chunk> chunks;  ///< End to end. Any may be empty.
  std::size_t columns = 0;
  NumberType type = NumberType::kFloat32;

  /// Has these workers answer, all at once if it can, and returns the answers in the same order.
  /// What it throws passes through to the caller.
  std::function<std::vector<std::string>(std::string_view to_all,
                                         std::span<const Request> requests)>
      exchange;

  [[nodiscard]] std::size_t rows() const {
    std::size_t all = 0;
    for (const Chunk& chunk : chunks) all += chunk.rows;
    return all;
  }
};

/// coreset(), medoids() and cover_of() on a cluster. The client's own share runs on its CPU.
DIVGROUP_API Coreset coreset_on_cluster(const ClusterMatrix& matrix,
                                        const OrderOptions& options = {},
                                        const Execution& execution = {});
DIVGROUP_API Medoids medoids_on_cluster(const ClusterMatrix& matrix, const MedoidsOptions& options,
                                        const Execution& execution = {});
DIVGROUP_API Cover cover_on_cluster(const ClusterMatrix& matrix,
                                    std::span<const std::uint32_t> picks,
                                    Metric metric = Metric::kCosine,
                                    const Execution& execution = {});

}  // namespace divgroup
