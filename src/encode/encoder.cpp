#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "divgroup/error.hpp"
#include "encode/tables.hpp"
#include "io/text.hpp"
#include "sizes/sizes.hpp"
#include "support/options.hpp"

namespace divgroup {

Encoder::Tables::Tables(Grouping from) : grouping(std::move(from)), index(grouping.words()) {
  if (grouping.size() == 0) throw InputError("cannot encode with a grouping that has no words");
  const std::vector<std::uint32_t> sizes = sizes_of(grouping.group_of(), grouping.groups());
  for (std::uint32_t group = 0; group < sizes.size(); ++group) {
    if (sizes[group] > 1 || grouping.size() == sizes.size()) shared_groups.push_back(group);
  }
}

void ChunkGroups::look_up(const Tokens& tokens, const Encoder::Tables& tables) {
  repeats_.find(tokens);
  words_.resize(repeats_.size());
  for (std::size_t entry = 0; entry < words_.size(); ++entry)
    words_[entry] = HashedWord(repeats_.word(entry));
  tables.index.find_all(tables.grouping.words(), words_, groups_);
  for (std::uint32_t& found : groups_)
    found = found == kNoWord ? kNoGroup : tables.grouping.group_of()[found];
}

std::uint32_t Encoder::Tables::unknown_id(std::string_view word, UnknownWords unknown) const {
  if (unknown == UnknownWords::kError) {
    throw InputError(fmt::format("the word {} is not in the grouping; add it, or give {} or {}",
                                 excerpt(word),
                                 option::kUnknown.choosing("UnknownWords", "reserve"),
                                 option::kUnknown.choosing("UnknownWords", "hash")));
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
    for (std::size_t i = 0; i < tokens.size(); ++i) ids.push_back(group_of(tokens[i], unknown));
  }
  return ids;
}

}  // namespace divgroup
