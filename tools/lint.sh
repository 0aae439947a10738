#!/usr/bin/env bash
# Checks the format of all code, lints it, and checks the types of the Python source.
#
#   tools/lint.sh [--fix]    --fix formats the code, and stops there
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" clang-format-19 clang-tidy-22 git \
  g++-aarch64-linux-gnu libclang-rt-22-dev shellcheck
tools/python_environments.sh
files() { git ls-files --cached --others --exclude-standard "$@"; }

if [[ ${1-} == --fix ]]; then
  files '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs clang-format-19 -i
  exec build/venv/bin/ruff format
fi
files '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs clang-format-19 --dry-run --Werror
files '*.sh' .ci/run | xargs shellcheck --external-sources
build/venv/bin/ruff format --check
build/venv/bin/ruff check
build/venv/bin/python tools/check_layers.py
configure python >/dev/null 2>&1
compile build divgroup_python_stub
cp build/_core.pyi python/divgroup/ # where mypy and editors look for it
files '*.py' ':!tests' | xargs build/venv/bin/mypy

# clang-tidy spends its time in the libraries' headers, so it reads each target as one file. A job is
# a line of its arguments.
lint=build/lint
configure lint >/dev/null
flags="-std=c++20 -I. -Iinclude -Isrc -DXXH_INLINE_ALL"
together() { files "${@:2}" | sed 's/.*/#include "&"/' >"$lint/$1" && echo "$lint/$1"; }
tidy_jobs() {
  # The emulation's target has the host code of kernels/ too.
  sed -nE 's/^ *"file": "(.*\.(cpp|cxx))",?$/-p build\/lint "\1"/p' $lint/compile_commands.json |
    grep -vE 'nanobind|/divgroup_cuda\.dir/'
  for file in $(files 'tests/fuzz/*.cpp' 'tests/package/*.cpp' 'examples/*.cpp'); do
    echo "$file -- $flags"
  done
  echo "tests/cuda_on_cpu/unavailable.cpp -- $flags '-DREASON=\"\"'"
  echo "src/backend/cpu/simd/neon_dot.cpp -- $flags --target=aarch64-linux-gnu -march=armv8.2-a+dotprod"

  toolkit=$(sed -n 's|^CUDAToolkit_BIN_DIR:PATH=\(.*\)/bin$|\1|p' $lint/CMakeCache.txt)
  if [[ -z $toolkit ]]; then
    echo "There is no CUDA toolkit, so kernels/ is not linted" >&2
    return
  fi
  echo "tests/cuda_on_cpu/layout_check.cpp -- $flags -isystem $toolkit/include" \
    "-isystem $toolkit/include/cccl -isystem build/nvidia/cutlass_library/source/include"
  touch $lint/texture_fetch_functions.h # Clang 19 includes it, and CUDA 13 has dropped it
  echo "$(together kernels.cu 'kernels/*.cu' 'bench/*.cu') -- $flags -x cuda --cuda-host-only --cuda-gpu-arch=sm_80" \
    "--cuda-path=$toolkit -nocudalib -Wno-unknown-cuda-version -isystem $lint -isystem $toolkit/include/cccl"
}
tidy_jobs | xargs -L 1 -P "$(nproc)" clang-tidy-22 --quiet 2>&1 | { grep -v 'warnings\? generated' || true; }
echo "Format, lint and types are clean."
