#include "support/options.hpp"

#include <fmt/format.h>

namespace divgroup {
namespace {

std::string setting(const Option& option, std::string_view cpp_value, std::string_view text) {
  const std::string_view member =
      option.field.substr(option.field.rfind(':') + 1);  // npos + 1 is 0
  const std::string keyword = fmt::format("{}=\"{}\"", option.keyword, text);
  return in_terms(fmt::format("`.{} = {}`", member, cpp_value),
                  fmt::format("`{} {}`", option.flag, text),
                  option.loader.empty() ? fmt::format("`{}`", keyword)
                                        : fmt::format("`{}(path, {})`", option.loader, keyword));
}

}  // namespace

std::string in_terms(std::string_view field, std::string_view flag, std::string_view keyword) {
  return fmt::format("{0}{1}{0}{2}{0}{3}{0}", '\0', field, flag, keyword);
}

std::string Option::name() const {
  return in_terms(
      field, flag,
      loader.empty() ? std::string(keyword) : fmt::format("{}= in {}", keyword, loader));
}

std::string Option::choosing(std::string_view type, std::string_view choice) const {
  std::string enumerator = fmt::format("{}::k", type);
  for (std::size_t at = 0; at < choice.size(); ++at) {
    const bool capital = at == 0 || choice[at - 1] == '-';
    if (choice[at] != '-') enumerator += static_cast<char>(choice[at] - (capital ? 'a' - 'A' : 0));
  }
  return setting(*this, enumerator, choice);
}

std::string Option::set_to(std::string_view text) const {
  return setting(*this, fmt::format("\"{}\"", text), text);
}

}  // namespace divgroup
