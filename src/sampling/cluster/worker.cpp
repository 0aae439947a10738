#include "sampling/cluster/worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "divgroup/cluster.hpp"
#include "divgroup/names.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "sampling/medoids/medoid_search.hpp"
#include "support/progress.hpp"

namespace divgroup {

WorkerState::WorkerState(std::span<const MatrixShard> chunks, ChooseDevice choose)
    : chunks_(chunks.begin(), chunks.end()),
      choose_(std::move(choose)),
      tick_(
          [this](auto done, auto total) { report_progress(execution_, "picking", done, total); }) {
  for (const MatrixShard& chunk : chunks) {
    if (chunk.view.rows > 0 && chunk.view.column_stride != 1 && chunk.view.columns != 1)
      throw InputError("ClusterWorker: a row's values must lie side by side; copy the chunk first");
    rows_.add(chunk.view);
  }
}

std::string WorkerState::answer(std::string_view to_all, std::string_view to_this,
                                const Execution& execution) {
  const std::lock_guard lock(mutex_);
  caller_ = &execution;
  execution_ = {
      .device = gpu_failed_ && execution.device == Device::kAuto ? Device::kCpu : execution.device,
      .threads = execution.threads,
      .gpu = execution.gpu,
      .on_progress =
          [this](const Progress& now) {
            return !caller_->on_progress || caller_->on_progress(now);
          },
      .on_warning = [this](std::string_view warning) { warnings_.emplace_back(warning); },
      .terms = execution.terms};
  MessageWriter body;
  bool answered = false;
  try {
    answered = serve(MessageReader(to_all), MessageReader(to_this), body);
  } catch (const DeviceError& error) {
    end_job();
    if (execution_.device != Device::kAuto) throw;
    gpu_failed_ = true;
    warn(execution_, fmt::format("using the CPU: {}", error.draft()));
  } catch (...) {
    end_job();
    throw;
  }
  MessageWriter reply;
  reply.put(AnswerHead{heard_, answered ? 1U : 0U, static_cast<std::uint32_t>(warnings_.size())});
  for (const std::string& warning : std::exchange(warnings_, {})) reply.put_list(warning);
  if (answered) reply.put_each(body.bytes());
  return std::move(reply.bytes());
}

bool WorkerState::serve(MessageReader all, MessageReader own, MessageWriter& answer) {
  if (const std::string_view version = own.get_text(); version != DIVGROUP_VERSION) {
    throw InputError(
        fmt::format("a worker has divgroup {}, but the client has {}; install the same on all",
                    DIVGROUP_VERSION, version));
  }
  const auto head = own.get<RequestHead>();
  if (head.job != 0 && std::exchange(job_number_, head.job) != head.job) end_job();
  if (head.first_news > heard_) return false;
  for (std::uint64_t index = head.first_news; !all.empty(); ++index) {
    ReceivedLetter letter = {all.get<Topic>(), MessageReader(all.get_text()),
                             MessageReader(own.get_text())};
    const bool is_question = index == head.first_news + head.news;
    if (!is_question && index < heard_) continue;
    handle(letter, answer);
    if (is_question) return true;
    ++heard_;
  }
  return false;
}

void WorkerState::handle(ReceivedLetter& letter, MessageWriter& answer) {
  switch (letter.topic) {
    case Topic::kMeasure:
      return write_measures(RowFormat::read(letter.all), answer);
    case Topic::kRows:
      for (const std::uint32_t row : letter.own.get_list<std::uint32_t>()) {
        const MatrixView view = rows_.row(row);
        answer.put_each(
            std::span(static_cast<const char*>(view.data), view.columns * size_of(view.type)));
      }
      return;
    case Topic::kGaps:
      return write_gaps(letter, answer);
    case Topic::kBeginOrder:
    case Topic::kBeginNeighbours: {
      const bool is_order = letter.topic == Topic::kBeginOrder;
      const WorkerTools tools = tools_for(letter, is_order ? check_orders : check_neighbours);
      return backend_->on_device(
          [&] { job_ = (is_order ? begin_order : begin_neighbours)(tools, letter); });
    }
    default:
      backend_->on_device([&] { job_->handle(letter, answer); });
  }
}

WorkerTools WorkerState::tools_for(ReceivedLetter& letter, CrossCheck& check) {
  RowFormat format = RowFormat::read(letter.all);
  const Vectors& vectors = measured(format);
  const std::span<const double> lengths =
      (format.centred ? std::span(vectors.detail().lengths) : vectors.lengths())
          .subspan(format.euclidean ? 1 : 0);
  const JobSize size = {letter.all.get<double>() * static_cast<double>(lengths.size())};
  backend_ = choose_ ? choose_(execution_, size, check) : choose_backend(execution_, size, check);
  return {std::move(format),
          rows_.shards,
          lengths,
          *backend_,
          team_.emplace(execution_.threads),
          pulse_};
}

void WorkerState::end_job() noexcept {
  try {
    if (job_) backend_->on_device([&] { job_.reset(); });
  } catch (const DeviceError&) {
    job_.reset();  // the GPU is lost
  }
  backend_.reset();
  team_.reset();
  heard_ = 0;
}

const Vectors& WorkerState::measured(const RowFormat& format) {
  if (measured_ && measured_from_ == format.first_row) return *measured_;
  measured_.reset();
  measured_from_ = format.first_row;
  std::vector<MatrixShard> shards = {{format.view_of(measured_from_), "the matrix"}};
  for (const MatrixShard& chunk : chunks_) {
    if (chunk.view.rows > 0 &&
        (chunk.view.type != format.type || chunk.view.columns != format.columns)) {
      throw InputError(fmt::format(
          "{}: row {} (counting from 0) has {} values of {}, but the matrix is said to have {} of "
          "{}",
          chunk.name.empty() ? "a chunk" : chunk.name, chunk.first_row, chunk.view.columns,
          choice_name(chunk.view.type), format.columns, choice_name(format.type)));
    }
    shards.push_back(chunk);
  }
  return measured_.emplace(Vectors::in_place(shards, {}, execution_));
}

/// Under cosine the client needs to know only which rows are zero.
void WorkerState::write_measures(const RowFormat& format, MessageWriter& answer) {
  const Vectors& vectors = measured(format);
  const Vectors::Detail& detail = vectors.detail();
  answer.put(vectors.size() - (format.euclidean ? 1 : 0));
  if (!format.euclidean) {
    std::vector<std::uint32_t> missing;
    for (std::uint32_t row = 0; row < vectors.size(); ++row) {
      if (vectors.is_missing(row)) missing.push_back(row);
    }
    return answer.put_list(missing);
  }
  answer.put(detail.whole, detail.float32, !detail.lengths.empty());
  answer.put_each(vectors.lengths().subspan(1));
  answer.put_each(std::span(detail.signatures).subspan(1));
  if (!detail.lengths.empty()) answer.put_each(std::span(detail.lengths).subspan(1));
}

void WorkerState::write_gaps(ReceivedLetter& letter, MessageWriter& answer) {
  end_job();
  const WorkerTools tools = tools_for(letter, check_orders);
  const std::string_view guests = letter.all.get_text();
  PlacedRows rows(tools.format, tools.chunks, tools.lengths,
                  guests.size() / tools.format.row_bytes());
  rows.admit(0, guests);
  std::vector<std::uint32_t> others(rows.points().own());
  letter.own.get_each(std::span(others));
  for (std::uint32_t& other : others) other += others.size();
  answer.put_each(backend_->gaps_to(rows.all_alike(), others, tick_));
}

ClusterWorker::ClusterWorker(std::span<const MatrixShard> chunks)
    : state_(std::make_unique<WorkerState>(chunks)) {}
ClusterWorker::ClusterWorker(ClusterWorker&& other) noexcept = default;
ClusterWorker& ClusterWorker::operator=(ClusterWorker&& other) noexcept = default;
ClusterWorker::~ClusterWorker() = default;

std::uint64_t ClusterWorker::least_bytes(std::uint64_t rows, std::uint64_t columns) {
  constexpr std::uint64_t kMeasuredBytes = 28;  // two lengths, a signature and a row's number
  return rows * (round_up(columns, 4) + kOrderRowBytes + kMeasuredBytes);
}

std::string ClusterWorker::answer(std::string_view to_all, std::string_view to_this,
                                  const Execution& execution) {
  return state_->answer(to_all, to_this, execution);
}

}  // namespace divgroup
