#include "backend/cpu/cpu_backend.hpp"

#include "backend/cpu/cpu_multiplier.hpp"
#include "backend/cpu/scan.hpp"
#include "backend/cpu/shortlist.hpp"
#include "backend/order/rounds.hpp"
#include "support/thread_team.hpp"

namespace divgroup {
namespace {

class CpuBackend final : public Backend {
 public:
  CpuBackend(unsigned threads, const cpu::Kernels& kernels, const Tuning& tuning)
      : team_(threads), kernels_(kernels), tuning_(tuning) {}

  std::vector<Nomination> scan(const ScanInput& input, const Tick& tick) override {
    return cpu::scan(input, team_, tick);
  }

  Order farthest_first(const Points& points, const OrderTask& task, const Tick& tick) override {
    Pulse pulse(tick, task.limit);
    const auto multiplier = cpu::make_multiplier(points, kernels_, tuning_, team_, pulse);
    return order_in_rounds(*multiplier, points.size(), task, tuning_, team_, pulse);
  }

  std::vector<Choice> shortlist(const CodedRows& rows, const CodedRows& columns,
                                std::span<const float> offsets) override {
    return cpu::shortlist(rows, columns, offsets, kernels_, team_);
  }

 private:
  ThreadTeam team_;
  const cpu::Kernels& kernels_;
  Tuning tuning_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(unsigned threads, const cpu::Kernels& kernels,
                                          const Tuning& tuning) {
  return std::make_unique<CpuBackend>(threads, kernels, tuning);
}

}  // namespace divgroup
