#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "divgroup/error.hpp"
#include "divgroup/execution.hpp"
#include "tests/support/files.hpp"
#include "tests/support/words.hpp"

// What the tests of the readers and writers share.
namespace divgroup::test {

/// Matches text that holds every one of the parts.
template <class... Parts>
auto mentions(const Parts&... parts) {
  return testing::AllOf(testing::HasSubstr(parts)...);
}

/// The message of the error that the call throws, in the command line's terms.
template <class Thrown = InputError, class Call>
std::string error_of(const Call& call) {
  try {
    call();
  } catch (const Thrown& error) {
    return error.message(Terms::kFlags);
  }
  return "nothing was thrown";
}

/// A folder to write files in, and an Execution that keeps its warnings and notes.
class ReadingTest : public testing::Test {
 protected:
  TemporaryFolder folder;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  Execution execution = {
      .on_warning = [this](std::string_view message) { warnings.emplace_back(message); },
      .on_note =
          [this](std::string_view label, std::string_view text) {
            notes.push_back(std::string(label).append(" ").append(text));
          }};
};

}  // namespace divgroup::test
