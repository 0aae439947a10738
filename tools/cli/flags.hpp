#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

#include "divgroup/amount.hpp"
#include "divgroup/names.hpp"

// The kinds of flag that the commands have.
namespace divgroup::cli {

/// One of the library's names. The target holds the default.
template <class Value>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, Value& target,
                        const std::string& help) {
  std::string list;
  for (const auto& [name, value] : named_choices<Value>()) {
    list +=
        fmt::format("{}{}{}", list.empty() ? "" : ", ", name, value == target ? " (default)" : "");
  }
  const auto set = [flag, &target](const std::string& text) {
    target = parse_choice<Value>(text, flag + ": ");
  };
  return app.add_option_function<std::string>(flag, set, help + ":\n" + list)->type_name("NAME");
}

/// A number of 0 or more, in decimal. CLI11's own reading takes 010 for 8 and -1 for a huge number.
template <class Number>
Number parse_number(const std::string& flag, const std::string& text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || *end != '\0' || !(static_cast<double>(value) >= 0)) {
    const std::string wanted =
        std::is_integral_v<Number>
            ? fmt::format("a whole number from 0 to {}", std::numeric_limits<Number>::max())
            : "a number of 0 or more";
    throw CLI::ValidationError(flag, fmt::format("'{}' is not {}", text, wanted));
  }
  return value;
}

/// Whole numbers, parted by commas or each after its own flag.
inline CLI::Option* add_numbers(CLI::App& app, const std::string& flag,
                                std::vector<std::size_t>& target, const std::string& help) {
  const auto set = [=, &target](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) target.push_back(parse_number<std::size_t>(flag, text));
  };
  return app.add_option_function<std::vector<std::string>>(flag, set, help)
      ->delimiter(',')
      ->type_name("N,N");
}

template <class Number, class Target>
CLI::Option* add_number(CLI::App& app, const std::string& flag, Target& target,
                        const std::string& help) {
  const auto set = [=, &target](const std::string& text) {
    target = parse_number<Number>(flag, text);
  };
  return app.add_option_function<std::string>(flag, set, help)
      ->type_name(std::is_integral_v<Number> ? "N" : "X");
}

/// The same, with the default that the target holds after the help.
template <class Number>
CLI::Option* add_setting(CLI::App& app, const std::string& flag, Number& target,
                         const std::string& help) {
  return add_number<Number>(app, flag, target, fmt::format("{} (default: {})", help, target));
}

/// A number of rows, or a share of them such as 5%.
inline CLI::Option* add_amount(CLI::App& app, const std::string& flag, Amount& target,
                               const std::string& help) {
  const auto set = [=, &target](const std::string& text) {
    try {
      target =
          text.ends_with('%')
              ? Amount(Share{parse_number<double>(flag, text.substr(0, text.size() - 1)) / 100})
              : Amount(parse_number<std::size_t>(flag, text));
    } catch (const CLI::ValidationError&) {
      throw CLI::ValidationError(
          flag,
          fmt::format("'{}' is not a whole number of 0 or more, or a share such as 5%", text));
    }
  };
  return app.add_option_function<std::string>(flag, set, help)->type_name("N");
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
