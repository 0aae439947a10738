#include <fmt/format.h>

#include <csignal>
#include <exception>
#include <new>
#include <typeinfo>

#include "arguments.hpp"
#include "console.hpp"

int main(int argc, char** argv) {
  using namespace divgroup;
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size then fails a write, as a full disk does
  cli::Console console;
  try {
    std::optional<cli::Arguments> args = cli::parse_arguments(argc, argv);
    if (!args) return 0;
    console.attach(args->execution, args->quiet);
    if (args->execution.device == Device::kCuda) {  // say so before reading a large corpus
      const Devices devices = list_devices();
      if (devices.gpus.empty()) throw DeviceError(devices.why_no_gpu);
    }
    args->command(*args, console);
    return 0;
  } catch (const OptionError& error) {
    console.fail(fmt::format("{}\nAdd --help to see the commands and their flags.",
                             error.message(Terms::kFlags)));
    return 2;
  } catch (const Error& error) {
    console.fail(error.message(Terms::kFlags));
  } catch (const std::bad_alloc& error) {
    console.fail(typeid(error) == typeid(std::bad_alloc) ? "out of memory" : error.what());
  } catch (const std::exception& error) {
    console.fail(error.what());
  }
  return 1;
}
