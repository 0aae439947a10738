#!/usr/bin/env bash
# Runs the GPU tests, compute-sanitizer and the benchmarks, in at most eight minutes, and writes
# results.json, results.md and a log for each step.
#
#   run.sh [FOLDER]    (default: ./results)
#
# It exits with 1 if a step failed, as the tests do without a GPU, and otherwise with 3 if one
# did not run. PyTorch is timed too if python3 has it with CUDA, and is not missed otherwise.
set -uo pipefail
export DIVGROUP_REQUIRE=gpu
bundle=$(cd "$(dirname "$0")" && pwd)
out=${1:-results}
mkdir -p "$out" && rm -f "$out"/{tests,benchmarks}.json "$out"/{orders,batches}.{md,log} || exit 1

toolkit=${CUDA_HOME:-/usr/local/cuda}
PATH=$PATH:$toolkit/bin
libraries=$bundle/bin:$bundle/lib:$toolkit/lib64:$toolkit/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
launch=(env LD_LIBRARY_PATH="$libraries")
"${launch[@]}" "$bundle/bin/divgroup" --version &>/dev/null ||
  launch=("$bundle/glibc/ld-linux-x86-64.so.2" --library-path "$bundle/glibc:$libraries")

steps=()
status=0
record() {
  steps+=("$1" "$2")
  echo "$1: $2"
  [[ $2 == failed* ]] && status=1
  [[ $2 == "did not run"* && $status == 0 ]] && status=3
}

# step NAME SECONDS COMMAND...
step() {
  timeout --kill-after 2 "$2" "${@:3}" >"$out/$1.log" 2>&1
  case $? in
    0) record "$1" passed ;;
    124 | 137) record "$1" "failed: not done in $2 s" ;;
    *) record "$1" "failed: see $1.log" ;;
  esac
}

# The steps' limits add up to 470 seconds.
step devices 110 "${launch[@]}" "$bundle/bin/divgroup" devices --check
no_gpu=$(sed -n 's/^cuda  *not available: //p' "$out/devices.log")
tests=("${launch[@]}" "$bundle/bin/divgroup_tests")
gpu_bench=("${launch[@]}" "$bundle/bin/divgroup_gpu_bench")
step tests 45 "${tests[@]}" --gtest_filter='*/gpu:*/gpu_cublas:RealGpu*' --gtest_output="json:$out/tests.json"
if [[ $no_gpu == "no NVIDIA driver is installed"* ]]; then
  for name in matrices memcheck racecheck orders batches; do record $name "did not run: there is no driver"; done
else
  step matrices 15 "${gpu_bench[@]}" --check
  if command -v compute-sanitizer >/dev/null; then
    sanitizer=(compute-sanitizer --target-processes all --error-exitcode 1)
    step memcheck 55 "${sanitizer[@]}" --tool memcheck "${tests[@]}" --gtest_filter='*/gpu:RealGpu.*Width/fused:RealGpuBatch.Awkward*'
    # Racecheck has flagged NVIDIA's own kernels before, so it watches only ours.
    step racecheck 55 "${sanitizer[@]}" --tool racecheck --kernel-name kns=divgroup "${tests[@]}" --gtest_filter='*/gpu:RealGpuBatch.Awkward*'
  else
    for name in memcheck racecheck; do record $name "did not run: compute-sanitizer is not installed"; done
  fi
  # shellcheck disable=SC2016  # the inner shell expands them
  into=(bash -c '"${@:2}" >"$1"' -)
  step orders 80 "${into[@]}" "$out/orders.md" "${gpu_bench[@]}"
  step batches 10 "${into[@]}" "$out/batches.md" "${gpu_bench[@]}" --batches
  if timeout 15 python3 -c 'import torch; assert torch.cuda.is_available()' &>/dev/null; then
    step pytorch 15 python3 "$bundle/torch_batches.py" "$out/batches.md"
  else
    record pytorch "left out: python3 did not start PyTorch with CUDA in 15 s"
  fi
fi
step benchmarks 70 "${launch[@]}" "$bundle/bin/divgroup_bench" --benchmark_format=csv \
  --benchmark_out="$out/benchmarks.json" --benchmark_out_format=json

{
  echo "Commit $(<"$bundle/commit")"
  echo
  cat "$out/devices.log"
  printf '\n| step | result |\n|---|---|\n'
  printf '| %s | %s |\n' "${steps[@]}"
  [[ -s $out/orders.log ]] && echo && cat "$out"/orders.{md,log}
  [[ -s $out/batches.md ]] && echo && cat "$out"/batches.{md,log}
  printf '\n| job | device | ms | times the CPU time |\n|---|---|---|---|\n'
  awk -F, '/^"/ {
    gsub(/"|\/(manual|real)_time/, "", $1); device = $1; sub(/.*\//, "", device); sub(/\/[^\/]*$/, "", $1)
    time = $9 != "true" ? sprintf("%.1f", $3) : /did not run/ ? "did not run" : "FAILED"
    printf "| %s | %s | %s | %s |\n", $1, device, time, $9 != "true" && $11 ? sprintf("%.3g", $11) : ""
  }' "$out/benchmarks.log"
} >"$out/results.md"

# A program that was stopped leaves its JSON unfinished.
json_of() { if [[ $(tail -n 1 "$out/$1.json" 2>/dev/null) == "}" ]]; then cat "$out/$1.json"; else echo null; fi; }
{
  printf '{"commit": "%s", "steps": {' "$(<"$bundle/commit")"
  printf '"%s": "%s", ' "${steps[@]}" | sed 's/, $//'
  printf '},\n"tests": %s,\n"benchmarks": %s}\n' "$(json_of tests)" "$(json_of benchmarks)"
} >"$out/results.json"

echo "Wrote $out/results.md and $out/results.json"
exit $status
