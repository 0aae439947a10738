#pragma once

#include <gmock/gmock.h>

#include "divgroup/error.hpp"

/// The expression throws an InputError whose message holds the text.
#define EXPECT_REFUSED(expression, text)              \
  EXPECT_THAT([&] { static_cast<void>(expression); }, \
              testing::ThrowsMessage<divgroup::InputError>(testing::HasSubstr(text)))
