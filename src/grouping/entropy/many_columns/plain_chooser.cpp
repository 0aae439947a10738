#include <algorithm>

#include "grouping/entropy/many_columns/chooser.hpp"

namespace divgroup {
namespace {

class PlainChooser final : public Chooser {
 public:
  explicit PlainChooser(const ColumnLoads& loads) : loads_(loads) {}

  void begin_row(CountRow row, std::size_t /*index*/) override { row_ = row; }
  void changed(CountRow, std::span<const std::uint32_t>, bool) override {}

  void cheapest(std::span<const std::uint32_t> excluded, std::size_t count,
                std::vector<std::uint32_t>& groups) override {
    std::vector<Offer> all;
    for (std::uint32_t group = 0; group < loads_.groups(); ++group) {
      if (std::ranges::count(excluded, group) == 0)
        all.push_back({loads_.cost_to_add(row_, group), group});
    }
    std::ranges::stable_sort(all, {}, &Offer::cost);
    all.resize(count);
    std::ranges::sort(all, {}, &Offer::group);
    for (const Offer& offer : all) groups.push_back(offer.group);
  }

  void price(std::span<const std::uint32_t> groups, double* costs) override {
    for (const std::uint32_t group : groups) *costs++ = loads_.cost_to_add(row_, group);
  }

  void affordable(double limit, std::size_t most, std::vector<Offer>& offers) override {
    for (std::uint32_t group = 0; group < loads_.groups() && most > 0; ++group) {
      const double cost = loads_.cost_to_add(row_, group);
      if (cost > limit) continue;
      offers.push_back({cost, group});
      --most;
    }
  }

 private:
  const ColumnLoads& loads_;
  CountRow row_;
};

}  // namespace

std::unique_ptr<Chooser> make_plain_chooser(const ColumnLoads& loads) {
  return std::make_unique<PlainChooser>(loads);
}

}  // namespace divgroup
