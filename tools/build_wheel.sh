#!/usr/bin/env bash
# Builds a wheel that carries the system libraries it needs, and the CUDA plug-in if nvcc is found.
# The licences of the libraries inside it go into its .dist-info/licenses.
#
#   tools/build_wheel.sh [FOLDER]     the default folder is build/dist
#
# PYTHON names the interpreter to build for. From 3.12 on, the wheel serves all later ones too.
set -euo pipefail
folder=$(realpath -m "${1:-$(dirname "$0")/../build/dist}")
cd "$(dirname "$0")/.."
source tools/packages.sh
install_packages "${BUILD_PACKAGES[@]}" python3-dev python3-venv

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"${PYTHON:-python3}" -m venv "$work/venv"
PATH=$work/venv/bin:$PATH
pip install --quiet auditwheel patchelf wheel
# --no-clean keeps the nanobind that pip fetches for the build, whose licence is needed below.
CMAKE_GENERATOR=Ninja TMPDIR=$work pip wheel --no-clean --no-deps --wheel-dir "$work/plain" \
  --config-settings build-dir="$PWD/build/wheel/{wheel_tag}" .
tag=$(basename "$work"/plain/*.whl .whl | cut -d- -f3-)

# The plug-in links neither the driver nor cuBLAS, so the wheel carries neither.
auditwheel repair --wheel-dir "$work/repaired" "$work"/plain/*.whl

wheel unpack --dest "$work/unpacked" "$work"/repaired/*.whl
python tools/add_licences.py "$work"/unpacked/* "build/wheel/$tag"
mkdir -p "$folder"
wheel pack --dest-dir "$folder" "$work"/unpacked/*
