#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// The kinds of flag that the commands have.
namespace divgroup::cli {

template <class Value>
using Choices = std::vector<std::pair<std::string, Value>>;

/// One of some names. The first is the default.
template <class Value>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, Value& target,
                        const Choices<Value>& choices, const std::string& help) {
  std::vector<std::string> names;
  for (const auto& [name, value] : choices) names.push_back(name);
  const auto set = [=, &target](const std::string& text) {
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) {
      throw CLI::ValidationError(flag,
                                 fmt::format("'{}' is none of {}", text, fmt::join(names, ", ")));
    }
    target = choices[found - names.begin()].second;
  };
  const std::string list =
      fmt::format("{} (default), {}", names[0], fmt::join(names.begin() + 1, names.end(), ", "));
  return app.add_option_function<std::string>(flag, set, help + ":\n" + list)->type_name("NAME");
}

/// A number of 0 or more, in decimal. CLI11's own reading takes 010 for 8 and -1 for a huge number.
template <class Number, class Target>
CLI::Option* add_number(CLI::App& app, const std::string& flag, Target& target,
                        const std::string& help) {
  const auto set = [=, &target](const std::string& text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || *end != '\0' || !(static_cast<double>(value) >= 0)) {
      const std::string wanted =
          std::is_integral_v<Number>
              ? fmt::format("a whole number from 0 to {}", std::numeric_limits<Number>::max())
              : "a number of 0 or more";
      throw CLI::ValidationError(flag, fmt::format("'{}' is not {}", text, wanted));
    }
    target = value;
  };
  return app.add_option_function<std::string>(flag, set, help)
      ->type_name(std::is_integral_v<Number> ? "N" : "X");
}

/// An unset shell variable gives an empty name, which must not pass for a flag left out.
inline const CLI::Validator kFileName(
    [](const std::string& text) { return text.empty() ? "the file name is empty" : ""; }, "");

inline CLI::Option* add_file(CLI::App& app, const std::string& flag, std::filesystem::path& target,
                             const std::string& help) {
  const auto set = [&target](const std::string& text) { target = text; };
  return app.add_option_function<std::string>(flag, set, help)->type_name("FILE")->check(kFileName);
}

inline CLI::Option* add_files(CLI::App& app, const std::string& flag,
                              std::vector<std::filesystem::path>& target, const std::string& help) {
  const auto set = [&target](const std::vector<std::string>& texts) {
    target.assign(texts.begin(), texts.end());
  };
  return app.add_option_function<std::vector<std::string>>(flag, set, help)
      ->type_name("FILE")
      ->check(kFileName);
}

}  // namespace divgroup::cli
