#include "report/svg_plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>
#include <vector>

#include "divgroup/report.hpp"
#include "report/svg_parts.hpp"

namespace divgroup {

std::string plot_loads(std::span<const std::uint64_t> falling_loads) {
  const LogAxis x(falling_loads.size(), kLeft, kRight);
  const LogAxis y(falling_loads.front(), kBottom, kTop);
  std::string body;
  std::uint64_t power = 1;
  for (int decade = 0; decade <= std::max(x.decades, y.decades); ++decade, power *= 10) {
    const auto value = static_cast<double>(power);
    if (decade <= y.decades && decade % (1 + y.decades / 13) == 0)
      body += grid_line(y.at(value), short_number(power));
    if (decade <= x.decades)
      body += label(x.at(value), kBottom + 18, "middle", short_number(power));
  }
  std::string points;
  const auto add_point = [&](std::size_t rank) {
    points += fmt::format("{:.1f},{:.1f} ", x.at(static_cast<double>(rank)),
                          y.at(static_cast<double>(falling_loads[rank - 1])));
  };
  for (std::size_t rank = 1; rank < falling_loads.size(); rank += 1 + rank / 50) add_point(rank);
  add_point(falling_loads.size());
  if (falling_loads.size() == 1) add_point(1);  // a line of no length shows as a dot
  body += fmt::format(R"(<polyline class="curve" points="{}"/>)", points);
  return picture("groups, heaviest first", "tokens", body);
}

std::string plot_sweep(std::span<const SweepRow> rows) {
  const LogAxis x(rows.empty() ? 1 : rows.back().groups, kLeft, kRight);
  const auto y_at = [](double share) { return kBottom + (kTop - kBottom) * share; };
  std::string body;
  for (int percent = 0; percent <= 100; percent += 25)
    body += grid_line(y_at(percent / 100.0), fmt::format("{}%", percent));
  std::uint64_t power = 1;
  for (int decade = 0; decade <= x.decades; ++decade, power *= 10)
    body += label(x.at(static_cast<double>(power)), kBottom + 18, "middle", short_number(power));
  const auto add_curve = [&](std::string_view style, double SweepRow::* share, double key_y,
                             std::string_view name) {
    constexpr std::string_view kDot = R"(<circle class="bar" cx="{:.1f}" cy="{:.1f}" r="3"/>)";
    std::string points;
    std::string dots =
        fmt::format(kDot, kLeft + 12, key_y) + label(kLeft + 20, key_y + 4, "start", name);
    for (const SweepRow& row : rows) {
      const double across = x.at(static_cast<double>(row.groups));
      points += fmt::format("{:.1f},{:.1f} ", across, y_at(row.*share));
      dots += fmt::format(kDot, across, y_at(row.*share));
    }
    body += fmt::format(R"(<g class="{}"><polyline class="curve" points="{}"/>{}</g>)", style,
                        points, dots);
  };
  add_curve("first", &SweepRow::entropy_share, kTop + 16, "entropy kept");
  add_curve("second", &SweepRow::alone_share, kTop + 34, "tokens alone");
  return picture("groups", "share", body);
}

std::string plot_sizes(std::span<const std::uint32_t> sizes) {
  // One bar a size while they are few, and otherwise one for each power of two.
  const auto [least, most] = std::ranges::minmax(sizes);
  const bool doubling = most - least >= 12;
  const auto bar_of = [&](std::uint32_t size) -> std::size_t {
    return doubling ? std::bit_width(size) - std::bit_width(least) : size - least;
  };
  std::vector<std::uint64_t> bars(bar_of(most) + 1);
  for (const std::uint32_t size : sizes) ++bars[bar_of(size)];

  const auto name_of = [&](std::size_t bar) {
    const std::uint64_t from =
        doubling ? (std::uint64_t{1} << (std::bit_width(least) + bar)) / 2 : least + bar;
    return Report::number(from) + (doubling && from > 1 ? "+" : "");
  };
  const std::uint64_t tallest = std::ranges::max(bars);
  const LinearAxis y(0, std::max(2.0, static_cast<double>(tallest)));
  const double step = (kRight - kLeft) / static_cast<double>(bars.size());
  const double width = std::min(0.8 * step, 60.0);
  const bool counts_fit = room_for(Report::number(tallest)) <= step;
  std::string body = counts_fit ? grid_line(kBottom, "0") : y.grid();
  const double room = room_for(name_of(bars.size() - 1)) + 2;  // the last name is the longest
  const double shift = std::max(0.0, kRight - step / 2 + room / 2 - kPictureWidth);
  const auto stride = static_cast<std::size_t>(std::ceil((room + shift) / step));
  for (std::size_t bar = 0; bar < bars.size(); ++bar) {
    const double middle = kLeft + step * (static_cast<double>(bar) + 0.5);
    const double top = y.at(static_cast<double>(bars[bar]));
    body +=
        fmt::format(R"(<rect class="bar" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"/>)",
                    middle - width / 2, top, width, kBottom - top);
    if (counts_fit && bars[bar] > 0)
      body += label(middle, top - 5, "middle", Report::number(bars[bar]));
    if ((bars.size() - 1 - bar) % stride == 0) {
      body +=
          label(std::min(middle, kPictureWidth - room / 2), kBottom + 18, "middle", name_of(bar));
    }
  }
  return picture("words in the group", counts_fit ? "groups" : y.title("groups"), body);
}

}  // namespace divgroup
