#include "io/corpus/for_each_chunk.hpp"

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>

#include "support/keep_alive.hpp"

namespace divgroup {
namespace {

/// Lets threads through one at a time, by their numbers. The one inside may stall on a pipe, so
/// those that wait stay stoppable.
class Turnstile {
 public:
  /// False if the turnstile was closed first.
  bool enter(std::uint64_t number, const std::function<void()>& pulse) {
    std::unique_lock lock(mutex_);
    while (
        !turned_.wait_for(lock, ThreadTeam::kPulse, [&] { return closed_ || turn_ == number; })) {
      lock.unlock();
      pulse();
      lock.lock();
    }
    return !closed_;
  }

  void leave() {
    const std::lock_guard lock(mutex_);
    ++turn_;
    turned_.notify_all();
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    turned_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable turned_;
  std::uint64_t turn_ = 0;
  bool closed_ = false;
};

}  // namespace

void for_each_chunk(CorpusReader& reader, ThreadTeam& team, const Execution& execution,
                    std::string_view stage, const ChunkStep& in_parallel,
                    const ChunkStep& in_order) {
  std::atomic<std::uint64_t> chunks = 0;
  std::atomic<std::uint64_t> bytes_read = 0;
  Turnstile reading;
  Turnstile finishing;
  const std::function<void()> pulse = [&] {
    keep_alive(execution, {stage, bytes_read, reader.bytes()});
  };

  const auto work = [&](unsigned thread) {
    std::string chunk;
    Tokens tokens;
    for (std::uint64_t number = chunks++; reading.enter(number, pulse); number = chunks++) {
      if (!reader.next(chunk, execution)) return reading.close();
      bytes_read = reader.bytes_read();
      reading.leave();

      pulse();
      tokens.split(chunk);
      in_parallel(tokens, thread);
      if (!in_order) continue;
      if (!finishing.enter(number, pulse)) return;
      in_order(tokens, thread);
      finishing.leave();
    }
  };
  const auto work_or_close = [&](std::size_t, unsigned thread) {
    try {
      work(thread);
    } catch (...) {
      reading.close();
      finishing.close();
      throw;
    }
  };
  team.run(team.size(), work_or_close, pulse);
}

}  // namespace divgroup
