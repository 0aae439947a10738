#!/usr/bin/env bash
# Builds the Python package on top of the Release build in build/, installs it into build/venv, and
# runs pytest: the package, the command line, the CMake package, the examples and the experiments.
#
#   tools/test_python.sh [PYTEST_ARGUMENT...]
#   tools/test_python.sh --set-up     stops before pytest; build/venv has ruff and mypy too
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

install_packages "${BUILD_PACKAGES[@]}" python3-dev python3-venv python3-numpy binutils
# The distribution's PyTorch is a CPU build. PyPI's would bring gigabytes of CUDA libraries.
if apt-cache show python3-torch 2>/dev/null | grep '^Package:' >/dev/null; then
  install_packages python3-torch
else
  echo "apt has no python3-torch here, so the tests that need PyTorch will be skipped" >&2
fi

python=$PWD/build/venv/bin/python
requirements=tests/requirements.txt
if ! cmp -s $requirements build/venv/requirements.txt; then
  # Only the system's own Python sees the packages that apt installs.
  "$(command -pv python3)" -m venv --clear --system-site-packages build/venv
  "$python" -m pip install --quiet --no-compile --requirement $requirements
  cp $requirements build/venv/requirements.txt
fi

configure build -DDIVGROUP_PYTHON=ON -DPython_EXECUTABLE="$python"
compile build
site=$("$python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
rm -rf "${site:?}/divgroup"
cmake --install build --component python --prefix "$site" >/dev/null

# The tests of the kernels use NVIDIA's disassembler, and CuTe's statement of the tensor cores'
# layouts. They need none of what these packages depend on.
[[ -d build/nvidia || ! -e build/libdivgroup_cuda.so ]] ||
  "$python" -m pip install --quiet --no-compile --no-deps --target build/nvidia \
    nvidia-cuda-cuobjdump~=13.0 nvidia-cuda-nvdisasm~=13.0 nvidia-cutlass==4.2.0.0

[[ ${1-} == --set-up ]] || "$python" -m pytest "$@"
