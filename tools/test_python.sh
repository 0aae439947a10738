#!/usr/bin/env bash
# Builds the Python package on top of the Release build in build/, installs it into build/venv, and
# runs pytest: the package, the command line, the CMake package, the examples and the experiments.
#
# With micromamba, pytest runs on a current PyTorch from conda-forge, in build/conda. Without
# arguments, the layers' tests then run on the distribution's older PyTorch too.
#
#   tools/test_python.sh [PYTEST_ARGUMENT...]
#   tools/test_python.sh --set-up     stops before pytest; build/venv has ruff and mypy too
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

install_packages "${BUILD_PACKAGES[@]}" python3-dev python3-venv python3-numpy binutils jq lz4
# The distribution's PyTorch is a CPU build. PyPI's would bring gigabytes of CUDA libraries.
has_old_torch=
if apt-cache show python3-torch 2>/dev/null | grep '^Package:' >/dev/null; then
  install_packages python3-torch
  has_old_torch=yes
else
  echo "apt has no python3-torch here, so build/venv has no PyTorch" >&2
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

# install_for PYTHON
install_for() {
  local site
  site=$("$1" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
  rm -rf "${site:?}/divgroup"
  cmake --install build --component python --prefix "$site" >/dev/null
}
install_for "$python"

# The tests of the kernels use NVIDIA's disassembler, and CuTe's statement of the tensor cores'
# layouts. They need none of what these packages depend on.
[[ -d build/nvidia || ! -e build/libdivgroup_cuda.so ]] ||
  "$python" -m pip install --quiet --no-compile --no-deps --target build/nvidia \
    nvidia-cuda-cuobjdump~=13.0 nvidia-cuda-nvdisasm~=13.0 nvidia-cutlass==4.2.0.0

[[ ${1-} != --set-up ]] || exit 0

# It has the minor version of build/venv's Python, so that one build of the extension serves both.
current=$PWD/build/conda/bin/python
# The last packages go here alone: they would replace the NumPy that the older PyTorch needs.
make_current() {
  local version
  version=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
  rm -rf build/conda
  echo "Installing conda-forge's PyTorch into build/conda" >&2
  micromamba create --quiet --yes --prefix "$PWD/build/conda" --override-channels \
    --channel conda-forge "python=$version" 'pytorch-cpu>=2.4' numpy pip &&
    "$current" -m pip install --quiet --no-compile --requirement $requirements \
      matplotlib onnx onnxruntime onnxscript pandas polars pyarrow &&
    cp $requirements build/conda/requirements.txt
}

if cmp -s $requirements build/conda/requirements.txt || { command -v micromamba >/dev/null && make_current; }; then
  install_for "$current"
  "$current" -m pytest "$@"
  if (($# == 0)) && [[ ${DIVGROUP_REQUIRE-} == *torch* || $has_old_torch ]]; then
    "$python" -m pytest tests/python/test_torch.py
  fi
else
  echo "There is no current PyTorch from micromamba, so the tests that need one will be skipped" >&2
  "$python" -m pytest "$@"
fi
