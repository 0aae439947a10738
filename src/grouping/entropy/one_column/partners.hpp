#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/backend.hpp"

namespace divgroup {

/// A grouping as a scan sees it: words of equal count in one group are interchangeable, so they
/// make one partner.
class PartnerTable {
 public:
  /// `heaviest_first` lists all words by falling count. `counts` must outlive the table.
  PartnerTable(std::span<const std::uint64_t> counts, std::span<const std::uint32_t> heaviest_first,
               std::span<const std::uint32_t> group_of, std::span<const std::uint64_t> loads,
               std::uint64_t total);

  [[nodiscard]] ScanInput scan_input(bool may_remove) const;

  [[nodiscard]] std::span<const Partner> partners() const { return partners_; }

  /// The words that a partner stands for, lowest first. One of count 0 stands for none.
  [[nodiscard]] std::span<const std::uint32_t> words_of(std::uint32_t partner) const {
    return {words_.data() + first_word_[partner], words_.data() + first_word_[partner + 1]};
  }

  /// The word of removal_outside(group), or kNone.
  [[nodiscard]] std::uint32_t word_to_remove_outside(std::uint32_t group) const;

 private:
  void find_removals();

  std::span<const std::uint64_t> counts_;
  std::vector<Partner> partners_;
  std::vector<std::uint32_t> partner_of_;
  std::vector<std::uint32_t> words_;
  std::vector<std::uint32_t> first_word_;
  ScanRules rules_;
  std::uint32_t best_removal_word_ = kNone;
  std::uint32_t second_removal_word_ = kNone;
};

}  // namespace divgroup
