#!/usr/bin/env bash
# Builds the Python package on top of the Release build in build/, installs it, and runs pytest: the
# package, the command line, the CMake package, the examples and the experiments.
#
#   tools/test_python.sh [PYTEST_ARGUMENT...]
#
# With micromamba, pytest runs on a current PyTorch. Without arguments, the tests of the layers and
# the operator then run on the distribution's older PyTorch too.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

tools/python_environments.sh
configure python
compile build

# pytest_in ENVIRONMENT [PYTEST_ARGUMENT...]
pytest_in() {
  local python=$PWD/$1/bin/python site
  site=$("$python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
  rm -rf "${site:?}/divgroup"
  cmake --install build --component python --prefix "$site" >/dev/null
  "$python" -m pytest "${@:2}"
}

if [[ -e build/conda/requirements.txt ]]; then
  pytest_in build/conda "$@"
  if (($# == 0)) && { [[ ${DIVGROUP_REQUIRE-} == *torch* ]] || has_package python3-torch; }; then
    pytest_in build/venv tests/python/test_torch.py tests/python/test_batch_operator.py
  fi
else
  echo "There is no current PyTorch from micromamba, so the tests that need one will be skipped" >&2
  pytest_in build/venv "$@"
fi
