#!/usr/bin/env bash
# Makes what the Python tests and the lint run in, where it is missing or out of date. It compiles
# nothing, so it can run beside a build once PYTHON_PACKAGES are installed.
#
#   build/venv    the system's Python, with ruff, mypy and the distribution's older PyTorch
#   build/conda   a current PyTorch from conda-forge, if there is micromamba
#   build/nvidia  NVIDIA's disassembler, and CuTe's statement of the tensor cores' layouts
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh
install_python_packages
install_browser

requirements=tests/requirements.txt
pip_install() { "$1/bin/python" -m pip install --quiet --no-compile "${@:2}"; }

if ! cmp -s $requirements build/venv/requirements.txt; then
  # Only the system's own Python sees the packages that apt installs.
  "$(command -pv python3)" -m venv --clear --system-site-packages build/venv
  pip_install build/venv --requirement $requirements
  cp $requirements build/venv/requirements.txt
fi

[[ -d build/nvidia ]] || ! PATH=$PATH:/usr/local/cuda/bin command -v "${CUDACXX:-nvcc}" >/dev/null ||
  pip_install build/venv --no-deps --target build/nvidia \
    nvidia-cuda-cuobjdump~=13.0 nvidia-cuda-nvdisasm~=13.0 nvidia-cutlass==4.2.0.0

if ! cmp -s $requirements build/conda/requirements.txt && command -v micromamba >/dev/null; then
  echo "Installing conda-forge's PyTorch into build/conda" >&2
  rm -rf build/conda
  # It has the minor version of build/venv's Python, so that one build of the extension serves both.
  version=$(build/venv/bin/python -c 'import sysconfig; print(sysconfig.get_python_version())')
  # The last packages go here alone: they would replace the NumPy that the older PyTorch needs.
  if micromamba create --quiet --yes --prefix "$PWD/build/conda" --override-channels \
    --channel conda-forge "python=$version" 'pytorch-cpu>=2.4' numpy pip &&
    pip_install build/conda --requirement $requirements \
      matplotlib onnx onnxruntime onnxscript pandas polars pyarrow; then
    cp $requirements build/conda/requirements.txt
  fi
fi
