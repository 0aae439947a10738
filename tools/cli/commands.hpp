#pragma once

#include "arguments.hpp"
#include "console.hpp"

namespace divgroup::cli {

void run_count(const Arguments& args, Console& console);
void run_group(const Arguments& args, Console& console);
void run_sweep(const Arguments& args, Console& console);
void run_show(const Arguments& args, Console& console);
void run_order(const Arguments& args, Console& console);
void run_medoids(const Arguments& args, Console& console);
void run_encode(const Arguments& args, Console& console);
void run_eval(const Arguments& args, Console& console);
void run_select(const Arguments& args, Console& console);
void run_devices(const Arguments& args, Console& console);

}  // namespace divgroup::cli
