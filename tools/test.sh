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

run_stage() {
  echo "== $1"
  case $1 in
    release) configure tests; compile build; run_tests build ;;
    python) configure tests; tools/test_python.sh ;;
    asan | tsan) configure "$1"; compile "build/$1" divgroup_tests; run_tests "build/$1" ;;
    arm) tools/test_arm.sh ;;
    *) echo "test.sh: there is no stage called $1" >&2; exit 2 ;;
  esac
  echo "== $1 passed at $SECONDS s"
}

if (($# > 0)); then
  for stage in "$@"; do run_stage "$stage"; done
  exit
fi

# Downloads and pytest leave cores idle, so they run beside the builds.
install_python_packages
mkdir -p build
trap 'jobs -p | xargs -r kill' EXIT
tools/python_environments.sh &
run_stage release
wait $!
run_stage python >build/python.log 2>&1 &
run_stage asan
run_stage tsan
status=0
wait $! || status=$?
cat build/python.log
exit $status
