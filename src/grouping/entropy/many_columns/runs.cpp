#include "grouping/entropy/many_columns/runs.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "support/prefetch.hpp"

namespace divgroup {
namespace {

/// Cuts words into runs. Their rows lie scattered, so it looks them up a block ahead.
class RunReader {
 public:
  RunReader(std::span<const std::uint32_t> words,
            const std::function<CountRow(std::uint32_t)>& row_of)
      : words_(words), row_of_(row_of) {}

  [[nodiscard]] bool is_done() const { return at_ == words_.size(); }

  EqualRows next(std::size_t picks) {
    const std::size_t begin = at_;
    const CountRow row = current();
    ++at_;
    while (!is_done() && std::ranges::equal(current(), row)) ++at_;
    return {row, words_.subspan(begin, at_ - begin), (at_ - begin) * picks};
  }

 private:
  static constexpr std::size_t kBlock = 32;

  CountRow current() {
    while (known_ < std::min(words_.size(), at_ + kBlock)) {
      const std::size_t end = std::min(words_.size(), known_ + kBlock);
      for (; known_ < end; ++known_) {
        const CountRow row = rows_[known_ % rows_.size()] = row_of_(words_[known_]);
        prefetch(row.data(), std::min<std::size_t>(row.size_bytes(), 256));
      }
    }
    return rows_[at_ % rows_.size()];
  }

  std::span<const std::uint32_t> words_;
  const std::function<CountRow(std::uint32_t)>& row_of_;
  std::array<CountRow, 2 * kBlock> rows_;
  std::size_t known_ = 0;
  std::size_t at_ = 0;
};

}  // namespace

void visit_runs(std::span<const std::uint32_t> words,
                const std::function<CountRow(std::uint32_t)>& row_of, std::size_t picks,
                Chooser& chooser, const Tick& tick,
                const std::function<void(CountRow, std::span<const std::uint32_t>)>& visit) {
  constexpr std::size_t kWordsForATick = 1 << 16;
  std::vector<EqualRows> due;
  std::vector<EqualRows> next;
  std::size_t done = 0;
  const std::function<void()> visit_due = [&] {
    for (std::size_t index = 0; index < due.size(); ++index) {
      chooser.begin_row(due[index].row, index);
      for (std::span<const std::uint32_t> left = due[index].words; !left.empty();) {
        if (index == 0 || left.size() < due[index].words.size()) tick(done, words.size());
        const std::size_t size = std::min(left.size(), kWordsForATick);
        visit(due[index].row, left.first(size));
        left = left.subspan(size);
        done += size;
      }
    }
  };
  const std::size_t most_words = 4 * chooser.batch();  // more would leave no bound of any use
  for (RunReader reader(words, row_of); !reader.is_done(); due.swap(next)) {
    next.clear();
    for (std::size_t size = 0;
         !reader.is_done() && next.size() < chooser.batch() && size < most_words;) {
      size += next.emplace_back(reader.next(picks)).words.size();
    }
    chooser.announce(next, visit_due);
  }
  visit_due();
}

}  // namespace divgroup
