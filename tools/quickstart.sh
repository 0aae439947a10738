#!/usr/bin/env bash
# Installs what is missing, builds build/divgroup, and groups a corpus.
#
#   tools/quickstart.sh [CORPUS [FLAG...]]
#
# The flags are those of `divgroup group`. Without a corpus it takes the 1.29 million different words
# of Debian's German-English dictionary, and makes the paper's 63,992 groups.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

if (($# > 0)) && [[ ! -f $1 ]]; then
  echo "usage: $0 [CORPUS [FLAG...]], where CORPUS is a file; '$1' is not" >&2
  exit 2
fi
(
  cd "$root"
  source tools/packages.sh
  (($# > 0)) || BUILD_PACKAGES+=(dict-freedict-deu-eng)
  install_packages "${BUILD_PACKAGES[@]}"
  configure build
  compile build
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
