#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "data/group_sizes.hpp"
#include "divgroup/error.hpp"
#include "encode/tables.hpp"
#include "support/options.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

bool spells_token_id(std::string_view word) { return std::ranges::all_of(word, is_digit); }

void check_unknown_word(const Encoder::Tables& tables, std::string_view word,
                        UnknownWords unknown) {
  const auto choosing = [](std::string_view name) {
    return option::kUnknown.choosing("UnknownWords", name);
  };
  if (unknown == UnknownWords::kError) {
    throw InputError(fmt::format("the word {} is not in the grouping; add it, or give {} or {}",
                                 excerpt(word), choosing("reserve"), choosing("hash")));
  }
  if (unknown == UnknownWords::kAuto && tables.only_token_ids && !spells_token_id(word)) {
    throw InputError(
        fmt::format("the grouping is of token ids, and {} is not one; encode the tokenizer's ids, "
                    "or give {} to take it for an unknown word",
                    excerpt(word), choosing("reserve")));
  }
}

}  // namespace

Encoder::Tables::Tables(Grouping from) : grouping(std::move(from)), index(grouping.words()) {
  if (grouping.size() == 0) throw InputError("cannot encode with a grouping that has no words");
  for (std::size_t word = 0; word < grouping.size() && only_token_ids; ++word) {
    only_token_ids = spells_token_id(grouping.words()[word]);
  }
  const std::vector<std::uint32_t> sizes = sizes_of(grouping.group_of(), grouping.groups());
  for (const std::uint32_t least : {2, 1}) {  // never an empty group, which no model has trained
    shared_groups.clear();
    for (std::uint32_t group = 0; group < sizes.size(); ++group) {
      if (sizes[group] >= least) shared_groups.push_back(group);
    }
    if (shared_groups.size() >= grouping.per_word()) break;
  }
}

void ChunkGroups::look_up(const Tokens& tokens, const Encoder::Tables& tables) {
  repeats_.find(tokens);
  tables.index.find_all(tables.grouping.words(), repeats_.hash_words(), found_);
  per_word_ = tables.grouping.per_word();
  groups_.resize(found_.size() * per_word_);
  const std::span<const std::uint32_t> group_of = tables.grouping.group_of();
  for (std::size_t place = 0; place < per_word_; ++place) {
    for (std::size_t entry = 0; entry < found_.size(); ++entry) {
      groups_[entry * per_word_ + place] =
          found_[entry] == kNoWord ? kNoGroup : group_of[found_[entry] * per_word_ + place];
    }
  }
}

void Encoder::Tables::unknown_ids(std::string_view word, UnknownWords unknown,
                                  std::span<std::uint32_t> ids) const {
  check_unknown_word(*this, word, unknown);
  if (unknown != UnknownWords::kHash) {
    std::ranges::fill(ids, static_cast<std::uint32_t>(grouping.groups()));
    return;
  }
  // Floyd's sample without repeats. Seed 0 gives hash_word().
  for (std::size_t place = 0; place < ids.size(); ++place) {
    const std::size_t choices = shared_groups.size() - ids.size() + place + 1;
    const std::uint32_t drawn =
        shared_groups[XXH3_64bits_withSeed(word.data(), word.size(), place) % choices];
    ids[place] =
        std::ranges::count(ids.first(place), drawn) == 0 ? drawn : shared_groups[choices - 1];
  }
}

Encoder::Encoder(Grouping grouping) : tables_(std::make_shared<Tables>(std::move(grouping))) {}

const Grouping& Encoder::grouping() const& { return tables_->grouping; }

std::uint32_t Encoder::group_of(std::string_view word, UnknownWords unknown) const {
  if (grouping().per_word() > 1) {
    throw InputError(fmt::format("the word {} has {} groups, not one; get them all from {}",
                                 excerpt(word), grouping().per_word(),
                                 in_terms("append_groups()", "`divgroup encode`", "`encode`")));
  }
  const std::uint32_t index = tables_->index.find(grouping().words(), word);
  if (index != kNoWord) return grouping().group_of()[index];
  std::uint32_t id = 0;
  tables_->unknown_ids(word, unknown, {&id, 1});
  return id;
}

void Encoder::append_groups(std::string_view word, std::vector<std::uint32_t>& ids,
                            UnknownWords unknown) const {
  const Grouping& known = tables_->grouping;
  if (const std::uint32_t index = tables_->index.find(known.words(), word); index != kNoWord) {
    for (const std::uint32_t group : known.groups_of(index)) ids.push_back(group);
    return;
  }
  check_unknown_word(*tables_, word, unknown);  // before `ids` changes
  ids.resize(ids.size() + known.per_word());
  tables_->unknown_ids(word, unknown, std::span(ids).last(known.per_word()));
}

std::vector<std::uint32_t> Encoder::encode(std::string_view text, UnknownWords unknown) const {
  std::vector<std::uint32_t> ids;
  Tokens tokens;
  tokens.split_in_chunks(text, [&] {
    for (std::size_t i = 0; i < tokens.size(); ++i) append_groups(tokens[i], ids, unknown);
  });
  return ids;
}

}  // namespace divgroup
