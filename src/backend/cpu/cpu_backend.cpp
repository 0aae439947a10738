#include "backend/cpu/cpu_backend.hpp"

#include "backend/cpu/cpu_engine.hpp"
#include "backend/cpu/cpu_multiplier.hpp"
#include "backend/cpu/neighbour_finder.hpp"
#include "backend/cpu/scan.hpp"
#include "backend/cpu/shortlist.hpp"
#include "backend/cpu/tile_screen.hpp"
#include "backend/scoring.hpp"
#include "support/thread_team.hpp"

namespace divgroup {
namespace {

class CpuBackend final : public Backend {
 public:
  CpuBackend(unsigned threads, const cpu::Kernels& kernels, const Tuning& tuning)
      : team_(threads), kernels_(kernels), tuning_(tuning), shortlister_(kernels) {}

  std::vector<Nomination> scan(const ScanInput& input, const Tick& tick) override {
    return cpu::scan(input, team_, tick);
  }

  Order order(const Points& points, const OrderTask& task, RunRounds rounds,
              const Tick& tick) override {
    Pulse pulse(tick, task.limit);
    const auto engine = make_engine(points, plan_of(task, points.size()), team_, pulse);
    return rounds(*engine, points.size(), task, tuning_, team_, pulse);
  }

  std::unique_ptr<OrderEngine> make_engine(const Points& points, const OrderPlan& plan,
                                           ThreadTeam& team, const Pulse& pulse) override {
    return cpu::make_engine(cpu::make_multiplier(points, kernels_, tuning_, team, pulse),
                            points.own(), plan, team);
  }

  void shortlist(const ShortlistTask& task, std::span<Listing> listings,
                 ThreadTeam& team) override {
    shortlister_.run(task, listings, team);
  }

  void find_neighbours(const Points& points, Precision precision, const NeighbourJob& job,
                       ThreadTeam& team, const Tick& tick) override {
    const Pulse pulse(tick, 0);
    job(*make_finder(points, precision, median_point(points), team, pulse), pulse);
  }

  std::unique_ptr<PartFinder> make_finder(const Points& points, Precision precision,
                                          std::span<const std::int32_t> centre, ThreadTeam& team,
                                          const Pulse& pulse) override {
    return cpu::make_finder(points, precision, centre, kernels_, team, pulse);
  }

  std::vector<Gap> gaps_to(const Points& points, std::span<const std::uint32_t> others,
                           const Tick& tick) override {
    std::vector<Gap> gaps(others.size());
    team_.run_ranges(gaps.size(), 4096, [&](std::size_t at, std::size_t end, unsigned thread) {
      if (thread == 0) tick(0, 0);
      for (; at < end; ++at) gaps[at] = cpu::gap_between(kernels_, points, at, others[at]);
    });
    return gaps;
  }

  void least_tile_costs(const TileCostTask& task, std::span<ListWord> lists) override {
    tile_screen_.run(task, lists);
  }
  [[nodiscard]] ScreenPace screen_pace() const override { return tile_screen_.pace(); }

  [[nodiscard]] bool codes_on_host() const override { return true; }

 private:
  ThreadTeam team_;
  const cpu::Kernels& kernels_;
  Tuning tuning_;
  cpu::Shortlister shortlister_;
  cpu::TileScreen tile_screen_{kernels_, team_};
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(unsigned threads, const cpu::Kernels& kernels,
                                          const Tuning& tuning) {
  return std::make_unique<CpuBackend>(threads, kernels, tuning);
}

}  // namespace divgroup
