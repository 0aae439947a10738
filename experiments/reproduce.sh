#!/usr/bin/env bash
# Prints the results behind docs/experiments.md, a line of JSON for each run.
#
#     experiments/reproduce.sh [SET...] > results.jsonl
#     python experiments/summary.py results.jsonl --plot rows.svg --curves updates.svg
#
# The sets are beside (pos.py, lm.py and the Transformer), masked, convs2s and tables; the default
# is all. Run it in a folder with Brown from NLTK, and Multi30k from a clone of multi30k/dataset:
#
#     python -m nltk.downloader brown && cat ~/nltk_data/corpora/brown/c[a-r][0-9][0-9] > brown.txt
#     for l in en fr; do
#       cp dataset/data/task1/tok/train.lc.norm.tok.$l train.$l
#       cp dataset/data/task1/tok/val.lc.norm.tok.$l valid.$l
#       cp dataset/data/task1/tok/test_2016_flickr.lc.norm.tok.$l test.$l
#     done
#
# A run takes 1 to 4 minutes on one core, and all of them about 5 hours. The kept results are from
# PyTorch 2.13 with MKL and sacreBLEU 2.6.0: beside and tables in float32, on an AMD EPYC (Zen 3;
# the first 60 lines) and an Intel Xeon (Ice Lake); masked and convs2s in bfloat16, on an AMD EPYC
# (Zen 5). Another processor or PyTorch rounds differently, which acts like another seed.
set -euo pipefail
export OMP_NUM_THREADS=1
here=$(dirname "$0")

pos() {
  python "$here/pos.py" --data brown.txt --width 32 --hidden 32 --rate 0.01 --epochs 5 "$@"
}
lm() {
  python "$here/lm.py" --data train.en --valid valid.en --test test.en \
    --width 64 --rate 0.006 --epochs 4 "$@"
}
mt() {
  python "$here/mt.py" --train train.en train.fr --valid valid.en valid.fr --test test.en test.fr \
    --width 64 --pieces 2000 "$@"
}
transformer() { mt --rate 0.005 --epochs 4 "$@"; }
convs2s() { mt --model convs2s --layers 2 --max-tokens 900 --epochs 6 --curve --bfloat16 "$@"; }

run_set() {
  local same=(--groups V/20 --seed "$2")
  case $1 in
    beside)
      for method in none random entropy context; do
        pos --method $method "${same[@]}"
        lm --method $method "${same[@]}"
        transformer --method $method "${same[@]}"
      done
      pos --wide "${same[@]}"
      transformer --method repeat "${same[@]}"
      ;;
    masked)
      for method in none random entropy distance; do
        lm --masked --epochs 10 --bfloat16 --method $method "${same[@]}"
      done
      ;;
    convs2s)
      for method in none random entropy distance repeat; do
        convs2s --method $method "${same[@]}"
      done
      convs2s --max-tokens 600 "${same[@]}"
      convs2s --epochs 9 "${same[@]}"
      ;;
    tables)
      for task in pos lm; do
        $task --table full --seed "$2"
        for table in entropy entropy-sqrt context pair pair-sqrt hash two-hashes quotient \
          frequency-hash commonest bpe; do
          for rows in V/5 V/20; do $task --table $table --groups $rows --seed "$2"; done
        done
      done
      ;;
    *)
      echo "$0: no set is named $1; choose beside, masked, convs2s or tables" >&2
      exit 2
      ;;
  esac
}

(($#)) || set -- beside masked convs2s tables
for seed in 1 2 3; do
  for name in "$@"; do run_set "$name" $seed; done
done
