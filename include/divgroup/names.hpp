#pragma once

#include <span>
#include <string>
#include <string_view>

#include "divgroup/corpus.hpp"
#include "divgroup/encode.hpp"
#include "divgroup/entropy.hpp"
#include "divgroup/error.hpp"
#include "divgroup/export.hpp"
#include "divgroup/files.hpp"
#include "divgroup/group.hpp"
#include "divgroup/select.hpp"

// The names of methods, formats and other choices, as the command line and Python spell them.
namespace divgroup {

template <class Choice>
struct NamedChoice {
  std::string_view name;
  Choice value;
};

template <class Choice>
using NamedChoices = std::span<const NamedChoice<Choice>>;

/// Every value of one of the enumerations below.
template <class Choice>
NamedChoices<Choice> named_choices();

// clang-format off
template <> DIVGROUP_API NamedChoices<CorpusFormat> named_choices();
template <> DIVGROUP_API NamedChoices<Device> named_choices();
template <> DIVGROUP_API NamedChoices<EncodeFormat> named_choices();
template <> DIVGROUP_API NamedChoices<Method> named_choices();
template <> DIVGROUP_API NamedChoices<Metric> named_choices();
template <> DIVGROUP_API NamedChoices<NumberType> named_choices();
template <> DIVGROUP_API NamedChoices<OperationKind> named_choices();
template <> DIVGROUP_API NamedChoices<SelectMethod> named_choices();
template <> DIVGROUP_API NamedChoices<TableFormat> named_choices();
template <> DIVGROUP_API NamedChoices<TokenSimilarity> named_choices();
template <> DIVGROUP_API NamedChoices<UnknownWords> named_choices();
template <> DIVGROUP_API NamedChoices<VectorsFormat> named_choices();
// clang-format on

template <class Choice>
std::string_view choice_name(Choice value) {
  for (const auto& choice : named_choices<Choice>()) {
    if (choice.value == value) return choice.name;
  }
  throw OptionError("no choice has the value " + std::to_string(static_cast<int>(value)));
}

/// The choice with this name, in which _ may stand for -. Otherwise it throws an OptionError that
/// lists the names after the caller's `option`, such as "--method " or "method=".
template <class Choice>
Choice parse_choice(std::string_view name, std::string_view option = {}) {
  std::string wanted(name);
  for (char& letter : wanted) letter = letter == '_' ? '-' : letter;
  std::string names;
  for (const auto& choice : named_choices<Choice>()) {
    if (choice.name == wanted) return choice.value;
    names.append(names.empty() ? "" : ", ").append(choice.name);
  }
  throw OptionError(std::string(option).append("'").append(name).append("' is none of ") + names);
}

}  // namespace divgroup
