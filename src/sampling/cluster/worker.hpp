#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backend/device/choose_backend.hpp"
#include "backend/order_engine.hpp"
#include "sampling/cluster/placed_rows.hpp"

namespace divgroup {

/// What a worker knows of an order, or of a search for medoids.
class WorkerJob {
 public:
  WorkerJob() = default;
  WorkerJob(const WorkerJob&) = delete;
  WorkerJob& operator=(const WorkerJob&) = delete;
  virtual ~WorkerJob() = default;

  /// Takes in news, or answers a question.
  virtual void handle(ReceivedLetter& letter, MessageWriter& answer) = 0;
};

/// What a job starts from. All but the format outlive it.
struct WorkerTools {
  RowFormat format;
  std::span<const MatrixView> chunks;
  std::span<const double> lengths;  ///< From the format's origin.
  Backend& backend;
  ThreadTeam& team;
  const Pulse& pulse;
};

/// Each reads the rest of the letter that begins its job.
std::unique_ptr<WorkerJob> begin_order(const WorkerTools& tools, ReceivedLetter& letter);
std::unique_ptr<WorkerJob> begin_neighbours(const WorkerTools& tools, ReceivedLetter& letter);

/// A ClusterWorker.
class WorkerState {
 public:
  using ChooseDevice =
      std::function<std::unique_ptr<Backend>(const Execution&, const JobSize&, CrossCheck&)>;

  /// Tests choose their own back ends.
  explicit WorkerState(std::span<const MatrixShard> chunks, ChooseDevice choose = {});
  WorkerState(const WorkerState&) = delete;
  WorkerState& operator=(const WorkerState&) = delete;
  ~WorkerState() { end_job(); }

  std::string answer(std::string_view to_all, std::string_view to_this, const Execution& execution);

 private:
  /// Returns whether it has answered a question.
  bool serve(MessageReader all, MessageReader own, MessageWriter& answer);
  void handle(ReceivedLetter& letter, MessageWriter& answer);
  WorkerTools tools_for(ReceivedLetter& letter, CrossCheck& check);
  void end_job() noexcept;

  /// Under the Euclidean metric, the matrix's first row comes before the worker's own.
  const Vectors& measured(const RowFormat& format);
  void write_measures(const RowFormat& format, MessageWriter& answer);
  void write_gaps(ReceivedLetter& letter, MessageWriter& answer);

  std::mutex mutex_;
  std::vector<MatrixShard> chunks_;
  RowsInPlace rows_;
  ChooseDevice choose_;
  std::optional<Vectors> measured_;
  std::string measured_from_;  // RowFormat::first_row

  const Execution* caller_ = nullptr;
  Execution execution_;  // its callbacks reach the present caller
  std::vector<std::string> warnings_;
  bool gpu_failed_ = false;
  Tick tick_;
  Pulse pulse_{tick_, 0};

  std::uint64_t job_number_ = 0;
  std::uint64_t heard_ = 0;
  std::optional<ThreadTeam> team_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<WorkerJob> job_;
};

}  // namespace divgroup
