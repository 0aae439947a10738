#!/usr/bin/env bash
# Cross-compiles the CPU back end and its tests for AArch64, and runs them under qemu: the NEON and
# portable loops must give the reference's bytes there too.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

install_packages "${BUILD_PACKAGES[@]}" googletest g++-aarch64-linux-gnu qemu-user
cmake -S tests/arm -B build/arm -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O2 \
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
compile build/arm
DIVGROUP_ISA=neon-dot qemu-aarch64 -cpu max -L /usr/aarch64-linux-gnu build/arm/arm_tests
