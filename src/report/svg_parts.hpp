#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "divgroup/report.hpp"

// The frame, axes and labels that the plots share.
namespace divgroup {

// The plotting area inside a 480 x 280 picture.
inline constexpr double kPictureWidth = 480;
inline constexpr double kLeft = 58;
inline constexpr double kRight = 464;
inline constexpr double kTop = 20;
inline constexpr double kBottom = 232;

/// A logarithmic axis from 1 to the power of ten that covers `most`.
struct LogAxis {
  LogAxis(std::uint64_t most, double from, double to)
      : decades(std::max(1, static_cast<int>(std::ceil(std::log10(
                                static_cast<double>(std::max<std::uint64_t>(most, 1))))))),
        start(from),
        end(to) {}

  [[nodiscard]] double at(double value) const {
    return start + (end - start) * std::log10(std::max(value, 1.0)) / decades;
  }

  int decades;
  double start;
  double end;
};

inline std::string label(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     text);
}

/// The room that a label of digits needs in the widest usual font, at the larger size.
inline double room_for(std::string_view digits) {
  return 8.5 * static_cast<double>(digits.size()) + 4;
}

inline std::string short_number(std::uint64_t number) {
  const char* suffix = "\0kMGTPE";
  for (; number >= 1000 && number % 1000 == 0; number /= 1000) ++suffix;
  return *suffix == '\0' ? Report::number(number) : Report::number(number) + *suffix;
}

inline std::string picture(std::string_view x_title, std::string_view y_title,
                           std::string_view body) {
  return fmt::format(
      R"svg(<svg viewBox="0 0 480 280" role="img" aria-label="{1} against {0}">{2}{3}<g transform="rotate(-90)">{4}</g></svg>)svg",
      x_title, y_title, body, label((kLeft + kRight) / 2, 272, "middle", x_title),
      label(-(kTop + kBottom) / 2, 14, "middle", y_title));
}

inline std::string grid_line(double y, std::string_view text) {
  return fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", kLeft, y, kRight) +
         label(kLeft - 6, y + 4, "end", text);
}

/// A linear axis upwards. Its labels stay short, as the title takes any large or small factor.
struct LinearAxis {
  LinearAxis(double least, double most)
      : low(least), high(std::min(most, std::numeric_limits<double>::max())) {
    if (high < 1e-300) high = 1;
    if (low > 0.99 * high) low = 0;
    const double span = high - low;
    tick = std::pow(10, std::floor(std::log10(span / 2)));
    tick *= span / tick > 14 ? 5 : span / tick > 6 ? 2 : 1;
    low = std::floor(low / tick) * tick;
    if (high >= 1e4 || tick < 0.0009) unit = std::pow(10, std::floor(std::log10(high)));
  }

  [[nodiscard]] double at(double value) const {
    return kBottom + (kTop - kBottom) * ((std::min(value, high) - low) / (high - low));
  }

  [[nodiscard]] std::string grid() const {
    std::string lines;
    for (int index = 0; low + index * tick <= high; ++index) {
      const double value = low + index * tick;
      lines += grid_line(at(value), fmt::format("{:.4g}", value / unit));
    }
    return lines;
  }

  [[nodiscard]] std::string title(std::string_view name) const {
    return unit == 1 ? std::string(name) : fmt::format("{}, in units of {:g}", name, unit);
  }

  double low;
  double high;
  double tick;
  double unit = 1;
};

}  // namespace divgroup
