#!/usr/bin/env bash
# Reads the machine code in the CUDA plug-in, and prints the fused screen's registers and
# tensor-core instructions. It fails if a variant of the screen, the shortlist or the Gram matrix of
# a batch has none, or if any kernel spills.
#
#   tools/check_compiled_kernels.sh [PLUG_IN [ARCHITECTURE...]]
set -euo pipefail
build=$(dirname "$0")/../build
plugin=${1:-$build/libdivgroup_cuda.so}
PATH=$build/nvidia/nvidia/cu13/bin:$PATH
command -v cuobjdump >/dev/null || { echo "cuobjdump is missing; tools/test_python.sh fetches it" >&2; exit 2; }
architectures=("${@:2}")
((${#architectures[@]})) || architectures=(sm_75 sm_80 sm_90 sm_120)

status=0
echo "| architecture | chunks | registers | shared bytes | IMMA | LDGSTS |"
echo "|---|---|---|---|---|---|"
for architecture in "${architectures[@]}"; do
  cuobjdump -arch "$architecture" -res-usage -sass "$plugin" | awk -v architecture="$architecture" '
    $1 == "Function" { name = $2 == ":" ? $3 : $2; sub(/:$/, "", name) }
    $1 ~ /^REG:/ { registers[name] = substr($1, 5); shared[name] = substr($3, 8) }
    / IMMA\./ { tensor[name]++ }
    / LDGSTS/ { copies[name]++ }
    / (LDL|STL)[ .]/ { spills[name]++ }
    function fail(why) { print architecture ": " why >"/dev/stderr"; failed = 1 }
    END {
      for (name in spills) fail(name " uses local memory")
      for (name in tensor) if (index(name, "fused_list_kernel")) lists = 1
      if (!lists) fail("the shortlist has no tensor-core instruction")
      for (name in tensor) if (index(name, "gram_kernel")) gram = 1
      if (!gram) fail("the Gram matrix of a batch has no tensor-core instruction")
      for (chunks = 1; chunks <= 5; chunks++) {
        found = ""
        for (name in registers) if (index(name, "fused_screen_kernelILj" chunks "E")) found = name
        if (!tensor[found]) fail("the screen of " chunks " chunks has no tensor-core instruction")
        if (architecture != "sm_75" && !copies[found]) fail("the screen of " chunks " chunks has no asynchronous copy")
        printf "| %s | %d | %d | %d | %d | %d |\n", architecture, chunks, registers[found], shared[found], tensor[found], copies[found]
      }
      exit failed
    }' || status=1
done
exit $status
