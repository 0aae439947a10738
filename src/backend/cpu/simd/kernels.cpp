#include "backend/simd.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <string_view>
#include <vector>

#include "divgroup/error.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

namespace divgroup::cpu {
namespace {

std::vector<const Kernels*> detect_kernels() {
  std::vector<const Kernels*> found;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    if (__builtin_cpu_supports("avx512vnni")) found.push_back(&kAvx512VnniKernels);
    found.push_back(&kAvx512BwKernels);
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("f16c")) {
    unsigned eax = 0;  // older compilers' __builtin_cpu_supports does not know AVX-VNNI
    unsigned unused = 0;
    __get_cpuid_count(7, 1, &eax, &unused, &unused, &unused);
    if ((eax & bit_AVXVNNI) != 0) found.push_back(&kAvxVnniKernels);
    found.push_back(&kAvx2Kernels);
  }
#elif defined(__aarch64__)
  if ((getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0) found.push_back(&kNeonDotKernels);
#endif
  found.push_back(&kPortableKernels);
  return found;
}

}  // namespace

std::span<const Kernels* const> supported_kernels() {
  // Never destroyed, since a daemon thread may still be at work when the process exits.
  static const auto& kernels = *new std::vector<const Kernels*>(detect_kernels());
  return kernels;
}

const Kernels& chosen_kernels() {
  const char* wanted = std::getenv("DIVGROUP_ISA");
  if (wanted == nullptr || *wanted == '\0') return *supported_kernels().front();
  std::vector<std::string_view> names;
  for (const Kernels* kernels : supported_kernels()) {
    if (names.emplace_back(kernels->name) == wanted) return *kernels;
  }
  throw DeviceError(fmt::format("DIVGROUP_ISA is '{}', but this processor runs only: {}", wanted,
                                fmt::join(names, ", ")));
}

}  // namespace divgroup::cpu
