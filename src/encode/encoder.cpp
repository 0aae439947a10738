#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "divgroup/error.hpp"
#include "encode/tables.hpp"
#include "io/text.hpp"
#include "sizes/sizes.hpp"

namespace divgroup {

Encoder::Tables::Tables(Grouping from) : grouping(std::move(from)), index(grouping.words()) {
  if (grouping.size() == 0) throw InputError("cannot encode with a grouping that has no words");
  const std::vector<std::uint32_t> sizes = sizes_of(grouping.group_of(), grouping.groups());
  for (std::uint32_t group = 0; group < sizes.size(); ++group) {
    if (sizes[group] > 1 || grouping.size() == sizes.size()) shared_groups.push_back(group);
  }
}

void Encoder::Tables::look_up(const Tokens& tokens, std::vector<std::uint32_t>& groups) const {
  constexpr std::size_t kBatch = 4096;
  std::vector<HashedWord> batch;
  for (std::size_t first = 0; first < tokens.size(); first += kBatch) {
    batch.resize(std::min(kBatch, tokens.size() - first));
    for (std::size_t i = 0; i < batch.size(); ++i) batch[i] = HashedWord(tokens[first + i]);
    const std::size_t start = groups.size();
    index.for_each_prefetched(grouping.words(), batch, [&](std::size_t i) {
      groups.push_back(index.find(grouping.words(), batch[i]));
    });
    for (std::uint32_t& entry : std::span(groups).subspan(start)) {
      entry = entry == kNoWord ? kNoGroup : grouping.group_of()[entry];
    }
  }
}

std::uint32_t Encoder::Tables::unknown_id(std::string_view word, UnknownWords unknown) const {
  if (unknown == UnknownWords::kError) {
    throw InputError(
        fmt::format("the word {} is not in the grouping; add it, or set unknown to reserve or hash",
                    excerpt(word)));
  }
  return unknown == UnknownWords::kHash ? shared_groups[hash_word(word) % shared_groups.size()]
                                        : static_cast<std::uint32_t>(grouping.groups());
}

Encoder::Encoder(Grouping grouping) : tables_(std::make_shared<Tables>(std::move(grouping))) {}

const Grouping& Encoder::grouping() const { return tables_->grouping; }

std::uint32_t Encoder::group_of(std::string_view word, UnknownWords unknown) const {
  const std::uint32_t index = tables_->index.find(grouping().words(), word);
  return index == kNoWord ? tables_->unknown_id(word, unknown) : grouping().group_of()[index];
}

std::vector<std::uint32_t> Encoder::encode(std::string_view text, UnknownWords unknown) const {
  std::vector<std::uint32_t> ids;
  Tokens tokens;
  while (!text.empty()) {
    tokens.split(take_chunk(text));
    const std::size_t start = ids.size();
    tables_->look_up(tokens, ids);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (ids[start + i] == kNoGroup) ids[start + i] = tables_->unknown_id(tokens[i], unknown);
    }
  }
  return ids;
}

}  // namespace divgroup
