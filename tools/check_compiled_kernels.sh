#!/usr/bin/env bash
# Reads the machine code in the CUDA plug-in, and prints the registers and the tensor-core loop of
# each variant of the screen, and of the shortlist. A loop counts from its first IMMA to its last.
# For sm_120, ptxas pads with a NOP wherever two IMMA would be neighbours; those are counted apart.
#
# It fails if for every 16 IMMA a screen's loop has over 25 instructions, or the shortlist's, which
# also steps through global memory, over 32. It fails too if one of those kernels or the Gram matrix
# of a batch has no IMMA, or if any kernel spills.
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
echo "| architecture | kernel | registers | shared bytes | IMMA | loop | NOP |"
echo "|---|---|---|---|---|---|---|"
for architecture in "${architectures[@]}"; do
  cuobjdump -arch "$architecture" -res-usage -sass "$plugin" | awk -v architecture="$architecture" '
    $1 == "Function" { name = $2 == ":" ? $3 : $2; sub(/:$/, "", name) }
    $1 ~ /^REG:/ { registers[name] = substr($1, 5); shared[name] = substr($3, 8) }
    $1 ~ /^\/\*[0-9a-f]+\*\/$/ && (name in tensor || / IMMA\./) {
      if ($2 ~ /^NOP/) pads_so_far[name]++; else so_far[name]++
    }
    / IMMA\./ { tensor[name]++; loop[name] = so_far[name]; pads[name] = pads_so_far[name] }
    / LDGSTS/ { copies[name]++ }
    / (LDL|STL)[ .]/ { spills[name]++ }
    function fail(why) { print architecture ": " why >"/dev/stderr"; failed = 1 }
    function find(part,    name) {
      for (name in tensor) if (index(name, part)) return name
    }
    function report(part, title, budget,    name) {
      name = find(part)
      if (name == "") { fail("the " title " has no tensor-core instruction"); return }
      if (16 * loop[name] > budget * tensor[name])
        fail("the " title " takes " loop[name] " instructions for " tensor[name] " IMMA")
      if (title ~ /screen/ && architecture != "sm_75" && !copies[name]) fail("the " title " has no asynchronous copy")
      printf "| %s | %s | %d | %d | %d | %d | %d |\n", architecture, title, registers[name], shared[name], tensor[name], loop[name], pads[name]
    }
    END {
      for (name in spills) fail(name " uses local memory")
      for (chunks = 1; chunks <= 5; chunks++) report("fused_screen_kernelILj" chunks "E", "screen of width " 64 * chunks, 25)
      report("fused_list_kernel", "shortlist", 32)
      if (find("gram_kernel") == "") fail("the Gram matrix of a batch has no tensor-core instruction")
      exit failed
    }' || status=1
done
exit $status
