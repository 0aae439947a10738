#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "divgroup/cluster.hpp"
#include "sampling/cluster/message.hpp"
#include "sampling/cluster/split.hpp"

namespace divgroup {

/// The client's line to the workers. It remembers how to write a job's news, and tells it all again
/// to a worker that turns out to have lost it.
class ClusterLink {
 public:
  using Write = std::function<void(Letter&)>;
  using Read = std::function<void(std::size_t worker, MessageReader& answer)>;

  /// Both must outlive this.
  ClusterLink(const ClusterMatrix& matrix, const Execution& execution);

  [[nodiscard]] const Split& rows() const { return rows_; }

  /// Ends the last job. These workers take part in the next.
  void begin_job(std::vector<std::size_t> workers);

  /// It goes with the next question. `write` may be called again until the job ends.
  void tell(Topic topic, Write write);

  /// Reads the answers of the job's workers, by rising number.
  void ask(Topic topic, const Write& write, const Read& read);

  /// The same for a question that needs no job, to any workers. A Write may call this.
  void ask_aside(std::span<const std::size_t> workers, Topic topic, const Write& write,
                 const Read& read) const;

  /// These rows, end to end, as the workers store them.
  [[nodiscard]] std::string fetch(std::span<const std::uint32_t> rows) const;

 private:
  struct News {
    Topic topic;
    Write write;
  };

  void converse(std::uint64_t job, std::span<const News> news, std::size_t told,
                std::span<const std::size_t> workers, const News& question, const Read& read) const;

  const ClusterMatrix& matrix_;
  const Execution& execution_;
  Split rows_;
  std::uint64_t job_ = 0;
  std::vector<std::size_t> workers_;
  std::vector<News> news_;
  std::size_t told_ = 0;
};

}  // namespace divgroup
