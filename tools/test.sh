#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests.
#
#   tools/test.sh [STAGE...]
#
#   release  the C++ tests on the code as it ships, on the GPU too if there is one
#   python   the command line, the Python package and the examples
#   asan     the C++ tests under AddressSanitizer and UndefinedBehaviorSanitizer
#   tsan     the C++ tests under ThreadSanitizer
#   arm      the CPU back end's tests for AArch64, under qemu
#
# Without a stage it runs all but arm.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" dict-freedict-deu-eng

run_tests() { ctest --test-dir "$1" --parallel "$(nproc)" --verbose --no-tests=error | sed -E 's/^[0-9]+: //'; }

build_release() {
  configure build -DDIVGROUP_TESTS=ON -DDIVGROUP_BENCHMARKS=ON
  compile build
}

# sanitized FOLDER SANITIZERS
sanitized() {
  configure "$1" -DDIVGROUP_TESTS=ON -DDIVGROUP_SANITIZE="$2" -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_CXX_FLAGS="-O1 -g1" -DCMAKE_UNITY_BUILD=ON
  compile "$1" divgroup_tests
  run_tests "$1"
}

stages=("$@")
((${#stages[@]})) || stages=(release python asan tsan)
for stage in "${stages[@]}"; do
  echo "== $stage"
  case $stage in
    release) build_release; run_tests build ;;
    python) build_release; tools/test_python.sh ;;
    asan) sanitized build/asan address,undefined ;;
    tsan) sanitized build/tsan thread ;;
    arm) tools/test_arm.sh ;;
    *) echo "test.sh: there is no stage called $stage" >&2; exit 2 ;;
  esac
done
