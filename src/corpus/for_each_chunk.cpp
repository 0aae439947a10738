#include "corpus/for_each_chunk.hpp"

#include <atomic>
#include <cstdint>
#include <limits>
#include <mutex>
#include <string>
#include <utility>

#include "support/progress.hpp"

namespace divgroup {

void for_each_chunk(CorpusReader& reader, ThreadTeam& team, const Execution& execution,
                    std::string_view stage, const ChunkStep& in_parallel,
                    const ChunkStep& in_order) {
  constexpr std::uint64_t kFailed = std::numeric_limits<std::uint64_t>::max();
  std::mutex reading;
  std::uint64_t chunks_read = 0;
  bool reader_done = false;
  std::atomic<std::uint64_t> turn = 0;  // the chunk that `in_order` takes next

  const auto work = [&](unsigned thread) {
    std::string chunk;
    Tokens tokens;
    while (turn != kFailed) {
      std::unique_lock lock(reading);
      if (std::exchange(reader_done, true) || !reader.next(chunk)) return;
      reader_done = false;  // it stays true if reading throws
      std::uint64_t number = chunks_read++;
      const std::uint64_t bytes_read = reader.bytes_read();
      if (thread == 0) reader.pass_warnings(execution);
      lock.unlock();

      if (thread == 0) report_progress(execution, stage, bytes_read, reader.bytes());
      tokens.split(chunk);
      in_parallel(tokens, thread);
      if (!in_order) continue;
      for (std::uint64_t seen = turn; seen != number; seen = turn) {
        if (seen == kFailed) return;
        turn.wait(seen);
      }
      in_order(tokens, thread);
      turn.compare_exchange_strong(number, number + 1);
      turn.notify_all();
    }
  };
  team.run(team.size(), [&](std::size_t, unsigned thread) {
    try {
      work(thread);
    } catch (...) {
      turn = kFailed;
      turn.notify_all();
      throw;
    }
  });
  reader.pass_warnings(execution);
}

}  // namespace divgroup
