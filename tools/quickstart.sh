#!/usr/bin/env bash
# Installs what is missing, builds build/divgroup, and groups a corpus.
#
#   tools/quickstart.sh [CORPUS [FLAG...]]
#
# The flags are those of `divgroup group`. Without a corpus it takes the 1.29 million different words
# of Debian's German-English dictionary, and makes the paper's 63,992 groups.
#
# The CUDA plug-in is built for this machine's GPUs alone, and not at all if it has none.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

if (($# > 0)) && [[ ! -f $1 ]]; then
  echo "usage: $0 [CORPUS [FLAG...]], where CORPUS is a file; '$1' is not" >&2
  exit 2
fi

# Prints this machine's GPUs as DIVGROUP_GPUS takes them.
local_gpus() {
  local gpus
  gpus=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    grep -xE '[0-9]+\.[0-9]' | sort -u | paste -sd ';') || true
  echo "${gpus:-none}"
}

# Prints the value of a CMake variable in build/, if it has one.
cached() { sed -n "s/^$1:[A-Z]*=//p" build/CMakeCache.txt 2>/dev/null || true; }

(
  cd "$root"
  source tools/packages.sh
  (($# > 0)) || BUILD_PACKAGES+=(dict-freedict-deu-eng)
  install_packages "${BUILD_PACKAGES[@]}"

  gpus=$(local_gpus)
  if [[ $(cached DIVGROUP_GPUS) == all ]]; then
    configure release # a build for all GPUs, such as the tests', stays one
  else
    configure release -DDIVGROUP_GPUS="$gpus"
  fi
  targets=(divgroup_cli)
  [[ $gpus == none || -n $(cached DIVGROUP_NO_CUDA) ]] || targets+=(divgroup_cuda)
  compile build "${targets[@]}"

  if [[ $gpus == none && ! -e build/libdivgroup_cuda.so ]]; then
    echo
    echo "nvidia-smi shows no GPU, so the CUDA plug-in was left out. With nvcc, this adds it:"
    printf '    cmake -DDIVGROUP_GPUS=all %q && cmake --build %q\n' "$root/build" "$root/build"
  elif [[ -n $(cached DIVGROUP_NO_CUDA) ]]; then
    echo
    echo "The CUDA plug-in was left out, because $(cached DIVGROUP_NO_CUDA)."
    echo "docs/gpu.md says what it needs."
  fi
)
(($# > 0)) || set -- /usr/share/dictd/freedict-deu-eng.dict.dz --groups 63992

grouping=$root/build/quickstart.tsv
flags=("${@:2}")
for index in "${!flags[@]}"; do
  [[ ${flags[index]} =~ ^(-o|--output)$ ]] && grouping=${flags[index + 1]:-} && chosen=yes
done
[[ -v chosen ]] || flags+=(-o "$grouping")

echo
echo "Grouping $1 into $grouping"
"$root/build/divgroup" group "$1" "${flags[@]}" 2>&1

echo
echo "A line of the corpus, followed by its words' group ids:"
# awk takes the first line of 8 to 15 words, if one comes soon, and that ends the encoder early.
"$root/build/divgroup" encode --quiet --grouping "$grouping" --format concat "$1" |
  awk 'NF && line == "" { line = $0 } NF >= 16 && NF <= 30 { line = $0; exit } NR > 999 { exit }
    END { print line }' || ((PIPESTATUS[0] == 141))
