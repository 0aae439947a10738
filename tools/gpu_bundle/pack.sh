#!/usr/bin/env bash
# Packs build/divgroup-gpu-bundle.tar.xz, which tests and times divgroup on an x86-64 Linux host that
# has only an NVIDIA driver and the CUDA toolkit. Unpack it there and run divgroup-gpu-bundle/run.sh.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/packages.sh

install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" xz-utils
configure tests
compile build
[[ -e build/libdivgroup_cuda.so ]] || { echo "pack.sh: the bundle needs nvcc to build" >&2; exit 1; }

bundle=build/divgroup-gpu-bundle
rm -rf $bundle
mkdir -p $bundle/{bin,lib,glibc}
cp -P build/{divgroup,divgroup_tests,divgroup_bench,divgroup_gpu_bench,libdivgroup*.so*} $bundle/bin
find $bundle/bin -type f -exec strip --strip-unneeded {} +
cp tools/gpu_bundle/{run.sh,torch_batches.py} bench/batch_peers.py $bundle
git describe --always --dirty >$bundle/commit 2>/dev/null || echo unknown >$bundle/commit

# Every library but NVIDIA's. glibc is kept apart, for a host whose own is too old.
glibc=$(dirname "$(ldd build/divgroup | awk '$1 == "libc.so.6" { print $3 }')")
cp "$glibc"/{ld-linux-x86-64.so.2,libc.so.6,libm.so.6,libdl.so.2,libpthread.so.0,librt.so.1} $bundle/glibc
ldd build/{divgroup,divgroup_tests,divgroup_bench} | awk '$2 == "=>" { print $3 }' | sort -u |
  while read -r library; do
    name=$(basename "$library")
    [[ -e $bundle/glibc/$name || -e $bundle/bin/$name ]] || cp "$library" $bundle/lib
  done

XZ_OPT="-3 -T0" tar -C build -cJf $bundle.tar.xz "$(basename $bundle)"
du -h $bundle.tar.xz
