#pragma once

// The whole public API. Free functions may be called from many threads at once, also on the same
// inputs, and so may the const members of every class.
#include "divgroup/devices.hpp"
#include "divgroup/distance.hpp"
#include "divgroup/diverse.hpp"
#include "divgroup/encode.hpp"
#include "divgroup/entropy.hpp"
#include "divgroup/error.hpp"
#include "divgroup/evaluate.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/files.hpp"
#include "divgroup/group.hpp"
#include "divgroup/grouping.hpp"
#include "divgroup/limits.hpp"
#include "divgroup/metaphone.hpp"
#include "divgroup/output_file.hpp"
#include "divgroup/select.hpp"
#include "divgroup/vectors.hpp"
#include "divgroup/vocabulary.hpp"
#include "divgroup/words.hpp"
