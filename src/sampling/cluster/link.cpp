#include "sampling/cluster/link.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>
#include <utility>

#include "data/normalise.hpp"
#include "support/progress.hpp"

namespace divgroup {
namespace {

/// News beyond so many bytes wait for another request.
constexpr std::size_t kRequestBytes = std::size_t{64} << 20;

/// How often workers may lose their job over one question.
constexpr std::size_t kMostLosses = 8;

/// A worker may outlive a client, so the numbers start from the clock.
std::uint64_t fresh_job_number() {
  static std::atomic<std::uint64_t> last =
      std::chrono::system_clock::now().time_since_epoch().count();
  return ++last;
}

}  // namespace

ClusterLink::ClusterLink(const ClusterMatrix& matrix, const Execution& execution)
    : matrix_(matrix), execution_(execution), rows_(matrix.chunks) {}

void ClusterLink::begin_job(std::vector<std::size_t> workers) {
  job_ = fresh_job_number();
  workers_ = std::move(workers);
  news_.clear();
  told_ = 0;
}

void ClusterLink::tell(Topic topic, Write write) { news_.push_back({topic, std::move(write)}); }

void ClusterLink::ask(Topic topic, const Write& write, const Read& read) {
  converse(job_, news_, std::exchange(told_, news_.size()), workers_, {topic, write}, read);
}

void ClusterLink::ask_aside(std::span<const std::size_t> workers, Topic topic, const Write& write,
                            const Read& read) const {
  converse(0, {}, 0, workers, {topic, write}, read);
}

void ClusterLink::converse(std::uint64_t job, std::span<const News> news, std::size_t told,
                           std::span<const std::size_t> workers, const News& question,
                           const Read& read) const {
  std::vector<std::size_t> waiting(workers.begin(), workers.end());
  std::map<std::size_t, std::string> answers;
  for (std::size_t losses = 0; !waiting.empty();) {
    Letter request(rows_.workers());
    const auto enclose = [&](const News& one) {
      Letter letter(rows_.workers());
      one.write(letter);
      request.all.put(one.topic);
      request.all.put_list(letter.all.bytes());
      for (const std::size_t worker : waiting)
        request.each[worker].put_list(letter.each[worker].bytes());
    };
    std::size_t end = told;
    while (end < news.size() && request.all.bytes().size() < kRequestBytes) enclose(news[end++]);
    if (end == news.size()) enclose(question);

    std::vector<ClusterMatrix::Request> requests;
    for (const std::size_t worker : std::exchange(waiting, {})) {
      MessageWriter own;
      own.put_list(std::string_view(DIVGROUP_VERSION));
      own.put(RequestHead{job, told, end - told});
      requests.push_back({worker, own.bytes() + std::exchange(request.each[worker].bytes(), {})});
    }
    std::vector<std::string> replies = matrix_.exchange(request.all.bytes(), requests);
    if (replies.size() != requests.size())
      throw InputError("ClusterMatrix::exchange must return one answer for each request");

    told = end;
    for (std::size_t at = 0; at < replies.size(); ++at) {
      MessageReader reply(replies[at]);
      const auto head = reply.get<AnswerHead>();
      std::size_t before_answer = sizeof head;
      for (std::size_t i = 0; i < head.warnings; ++i) {
        const std::string_view warning = reply.get_text();
        warn(execution_, fmt::format("worker {}: {}", requests[at].worker, warning));
        before_answer += sizeof(std::uint64_t) + warning.size();
      }
      if (head.answered != 0) {
        answers[requests[at].worker] = std::move(replies[at].erase(0, before_answer));
        continue;
      }
      waiting.push_back(requests[at].worker);
      told = std::min<std::size_t>(told, head.heard);
    }
    if (!waiting.empty() && (told < end || end == news.size()) && ++losses > kMostLosses) {
      throw Error(fmt::format(
          "worker {} keeps losing its part of the job, as when it runs out of memory; give the "
          "workers more, or add workers",
          waiting.front()));
    }
  }
  for (auto& [worker, bytes] : answers) {
    const std::string last = std::move(bytes);
    MessageReader answer(last);
    read(worker, answer);
  }
}

std::string ClusterLink::fetch(std::span<const std::uint32_t> rows) const {
  const std::size_t row_bytes = matrix_.columns * size_of(matrix_.type);
  const std::vector<Split::Routed> routed = rows_.route(rows);
  std::vector<std::size_t> holders;
  for (std::size_t worker = 0; worker < routed.size(); ++worker) {
    if (!routed[worker].locals.empty()) holders.push_back(worker);
  }
  std::string bytes(rows.size() * row_bytes, '\0');
  ask_aside(
      holders, Topic::kRows,
      [&](Letter& letter) {
        for (const std::size_t worker : holders)
          letter.each[worker].put_list(routed[worker].locals);
      },
      [&](std::size_t worker, MessageReader& answer) {
        for (const std::uint32_t place : routed[worker].places)
          answer.get_each(std::span(&bytes[place * row_bytes], row_bytes));
      });
  return bytes;
}

}  // namespace divgroup
