#include "data/sort_vocabulary.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/large_vector.hpp"

// Most words are rare, so one parallel pass deals the words into buckets by small count and first
// byte. Threads then radix-sort whole buckets, which mostly fit their caches, and copy them out.
namespace divgroup {
namespace {

constexpr std::uint64_t kLargeCount = 32;
constexpr std::size_t kBuckets = 1 + kLargeCount * 256;

struct Entry {
  std::uint64_t key;  // eight bytes of what is being sorted on, most significant first
  const char* data;
  std::size_t size;

  [[nodiscard]] std::string_view word() const { return {data, size}; }
};

/// Bucket 0 holds all large counts.
std::size_t bucket_of(std::uint64_t count, std::string_view word) {
  if (count >= kLargeCount) return 0;
  return 1 + (kLargeCount - 1 - count) * 256 +
         (word.empty() ? 0 : static_cast<std::uint8_t>(word[0]));
}

/// Eight bytes of a word from `depth` on, padded with zeros.
std::uint64_t key_of(std::string_view word, std::size_t depth) {
  std::uint64_t key = 0;
  if (word.size() >= depth + sizeof key) {
    std::memcpy(&key, word.data() + depth, sizeof key);
  } else if (word.size() > depth) {
    std::memcpy(&key, word.data() + depth, word.size() - depth);
  }
  return __builtin_bswap64(key);
}

/// Sorts by key, on the highest byte in which the keys differ first.
void radix_sort(std::span<Entry> entries, Entry* scratch) {
  if (entries.size() <= 48) {
    std::ranges::sort(entries, {}, &Entry::key);
    return;
  }
  std::uint64_t differing = 0;
  for (const Entry& entry : entries) differing |= entry.key ^ entries.front().key;
  if (differing == 0) return;
  const int shift = (63 - __builtin_clzll(differing)) / 8 * 8;
  std::array<std::uint32_t, 256> next = {};
  for (const Entry& entry : entries) ++next[entry.key >> shift & 0xff];
  std::uint32_t begin = 0;
  for (std::uint32_t& size : next) begin += std::exchange(size, begin);
  for (const Entry& entry : entries) scratch[next[entry.key >> shift & 0xff]++] = entry;
  std::copy_n(scratch, entries.size(), entries.begin());
  begin = 0;
  for (const std::uint32_t end : next) {
    if (end - begin > 1) radix_sort(entries.subspan(begin, end - begin), scratch);
    begin = end;
  }
}

class Sorter {
 public:
  Sorter(std::span<const CountedWords> parts, ThreadTeam& team) : parts_(parts), team_(team) {}

  Vocabulary run() {
    deal();
    auto bytes = large_container<std::string>(starts_.back().bytes);
    auto ends = large_container<std::vector<std::size_t>>(entries_.size());
    auto counts = large_container<std::vector<std::uint64_t>>(entries_.size());

    std::vector<LargeVector<Entry>> scratch(team_.size());
    team_.run(kBuckets, [&](std::size_t task, unsigned thread) {
      const std::size_t bucket = (kBuckets - task) % kBuckets;  // the fullest early
      auto [at, end] = starts_[bucket];
      const std::span entries(entries_.data() + at, starts_[bucket + 1].words - at);
      if (scratch[thread].size() < entries.size())
        scratch[thread] = LargeVector<Entry>(entries.size());
      bucket == 0 ? sort_by_count(entries, scratch[thread].data())
                  : sort_by_bytes(entries, 0, scratch[thread].data());
      for (std::size_t i = 0; i < entries.size(); ++i, ++at) {
        constexpr std::size_t kAhead = 16;
        __builtin_prefetch(entries[std::min(i + kAhead, entries.size() - 1)].data);
        end += entries[i].word().copy(bytes.data() + end, std::string::npos);
        ends[at] = end;
        counts[at] = bucket == 0 ? ~entries[i].key : kLargeCount - 1 - (bucket - 1) / 256;
      }
    });
    return {WordList(std::move(bytes), std::move(ends)), std::move(counts)};
  }

 private:
  struct Extent {
    std::size_t words = 0;
    std::size_t bytes = 0;
  };

  /// Calls `visit(word, count, extent)` for all words, with the extent that the word's bucket has
  /// in a table of each slice of the parts. Slices run in parallel.
  template <class Visit>
  void visit_words(std::vector<std::vector<Extent>>& slices, const Visit& visit) {
    team_.run(slices.size(), [&](std::size_t slice, unsigned) {
      for (std::size_t part = slice; part < parts_.size(); part += slices.size()) {
        for (std::uint32_t index = 0; index < parts_[part].counts.size(); ++index) {
          const std::string_view word = (*parts_[part].words)[index];
          const std::uint64_t count = parts_[part].counts[index];
          visit(word, count, slices[slice][bucket_of(count, word)]);
        }
      }
    });
  }

  void deal() {
    std::vector slices(std::min<std::size_t>(team_.size(), 16), std::vector<Extent>(kBuckets));
    visit_words(slices, [](std::string_view word, std::uint64_t, Extent& extent) {
      ++extent.words;
      extent.bytes += word.size();
    });
    Extent sum;
    for (std::size_t bucket = 0; bucket < kBuckets; ++bucket) {
      starts_.push_back(sum);
      for (std::vector<Extent>& slice : slices) {
        sum.bytes += slice[bucket].bytes;
        sum.words += std::exchange(slice[bucket].words, sum.words);
      }
    }
    starts_.push_back(sum);
    entries_.resize(sum.words);
    visit_words(slices, [&](std::string_view word, std::uint64_t count, Extent& next) {
      entries_[next.words++] = {count >= kLargeCount ? ~count : key_of(word, 0), word.data(),
                                word.size()};
    });
  }

  /// Sorts by key, then calls `sort_ties` on each run of equal keys.
  template <class SortTies>
  static void sort_in_stages(std::span<Entry> entries, Entry* scratch, const SortTies& sort_ties) {
    radix_sort(entries, scratch);
    for (std::size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
      while (end < entries.size() && entries[end].key == entries[begin].key) ++end;
      if (end - begin > 1) sort_ties(entries.subspan(begin, end - begin));
    }
  }

  /// The keys hold the counts, inverted, before and after.
  static void sort_by_count(std::span<Entry> entries, Entry* scratch) {
    sort_in_stages(entries, scratch, [&](std::span<Entry> ties) {
      const std::uint64_t count_key = ties.front().key;
      for (Entry& entry : ties) entry.key = key_of(entry.word(), 0);
      sort_by_bytes(ties, 0, scratch);
      for (Entry& entry : ties) entry.key = count_key;
    });
  }

  /// The words agree up to `depth`, and their keys hold the bytes from there.
  static void sort_by_bytes(std::span<Entry> entries, std::size_t depth, Entry* scratch) {
    sort_in_stages(entries, scratch, [&](std::span<Entry> ties) {
      if (depth >= 32) {  // also parts words that differ only in trailing zero bytes
        std::ranges::sort(ties, {}, &Entry::word);
        return;
      }
      for (const Entry& entry : ties) __builtin_prefetch(entry.data);
      for (Entry& entry : ties) entry.key = key_of(entry.word(), depth + 8);
      sort_by_bytes(ties, depth + 8, scratch);
    });
  }

  std::span<const CountedWords> parts_;
  ThreadTeam& team_;
  LargeVector<Entry> entries_;
  std::vector<Extent> starts_;  // of each bucket, and the end
};

}  // namespace

Vocabulary sort_vocabulary(std::span<const CountedWords> parts, ThreadTeam& team) {
  return Sorter(parts, team).run();
}

}  // namespace divgroup
