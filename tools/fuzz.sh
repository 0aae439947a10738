#!/usr/bin/env bash
# Fuzzes the file readers side by side, under AddressSanitizer and UndefinedBehaviorSanitizer.
#
#   tools/fuzz.sh [SECONDS [PARSER...]]
#
# Logs, the inputs found so far and any that failed stay in build/fuzz/runs/PARSER.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

seconds=${1:-60}
parsers=("${@:2}")
((${#parsers[@]})) || parsers=(counts grouping scores text_vectors binary_vectors npy corpus jsonl)

# Prints a .npy file of two rows, after its words: npy DESCR FORTRAN_ORDER COLUMNS
npy() {
  printf 'a\nb c\n|\x93NUMPY\x01\x00\x46\x00%-69s\n' \
    "{'descr': '$1', 'fortran_order': $2, 'shape': (2, $3), }"
  printf '\x00\x00\x80\x3f\x00\x00\x00\x40\xcd\xcc\x4c\x3e\x00\x00\x00\x00'
}

# Writes the seeds of a parser into the current folder.
write_seeds() {
  case $1 in
    counts | grouping)
      printf 'the\t12\nof\t0\n"\t1\n' >tab
      printf '\xef\xbb\xbfA title\r\nword;count\r\n"a;""b";1.234\r\nof;2,0;;\r\n' >semicolon
      printf ',word,group\n0,the,"1,000"\n1,of,1e3\n' >comma
      printf 'the : 1\r: : 2\r' >colons
      printf 'the 3 #fairseq:overwrite\nof 1\n' >space
      printf '      2 \n      3 the\n' >count-first
      printf 'word\tlabel\nthe\tDET\nof\tADP\n' >labels
      printf '{"the": 0}' >json
      gzip <tab >tab.gz
      ;;
    scores)
      printf 'score\n0.5\n-1\n2e-3\n' >by-row
      printf 'the\t0.5\nof\t-3\nthe\t0.5\n' >by-word
      printf ',id,length,score\n0,"a,b",7,0.5\n1,c,9,1\n' >pandas
      printf 'word;score\r\na;0,5\r\nb;2\r\n' >decimal-comma
      printf '\x93NUMPY\x01\x00\x46\x00%-69s\n\x00\x3c\x00\xc0' \
        "{'descr': '<f2', 'fortran_order': False, 'shape': (2,), }" >float16
      ;;
    text_vectors)
      printf '2 3\nthe 0.5 -1 2e-3 \n. . . 0 0 +1\n' >word2vec
      printf 'the\t0.5\t1e-400\r\nthe 1 2\r\nroute 66 1 nan' >glove
      printf ',id,0,1\n0,70,0.5,1\n1,71,-2,3\n' >pandas
      printf 'id;x;y\n"a";0,5;1\nb;2;-3,25\n' >decimal-comma
      printf 'id,embedding\na,"[0.5, 1]"\nb,[ 2. 3. ]\n' >lists
      printf '{"id": "a", "embedding": [0.5, 1]}\n{"id": 7, "embedding": [2, 3]}\n' >json
      gzip <word2vec >word2vec.gz
      ;;
    binary_vectors)
      printf '2 1\nthe \x00\x00\x80\x3f\nof \xcd\xcc\x4c\x3e\n' >newlines
      printf '2 1\nthe \x00\x00\x80\x3fthe \x00\x00\x00\x00' >packed
      printf '\x01\0\0\0\0\0\x80\x3f\x01\0\0\0\0\0\0\x40' >fvecs
      printf '\x40\0\0\0\0\0\0\0%-64s\x01\x02' '{"a":{"dtype":"I8","shape":[1,2],"data_offsets":[0,2]}}' >safetensors
      npy '<f4' False 2 | tail -c +8 >a.npy && cmake -E tar cf npz --format=zip a.npy
      gzip <packed >packed.gz
      ;;
    npy)
      npy '<f4' False 2 >float32
      npy '>f2' True 4 >float16
      npy '<f8' False 1 >float64
      npy '>i2' False 4 >int16
      ;;
    corpus)
      printf 'the cat  sat\n\n\ton\vthe\fmat \n' >lf
      printf '\xef\xbb\xbfone two\r\nthree\rfour\r\n\xff\xc2\xa0\x01 five' >crlf
      printf 'one two\rthree\r\rfour ' >cr
      printf 'no line end|\xef\xbb\xbfa second file\n||the last' >files
      printf '%063d %064d\n%0130d a b c d e f g h i j k l\n' 1 2 3 >blocks
      printf '%s\n' '{"id": 1, "t": "a\nb \ud83d\ude00"}' '' '{"m": {"t": "x"}, "l": ["y"], "t": ""}' >records
      printf '[{"t": "a b"}, [1, "c"]]|id,text\n1,a b\n|a\t3\nb\t2\nc\t1\n' >tables
      printf '# c\n1\tone\tNUM\t_\n2\ttwo\tNUM\t_\n\n1\tsix\tNUM\t_\n' >conll
      ;;
    jsonl)
      printf '{"source": "a b c", "candidates": ["a b", "c a b", "a b", "b b d", "e"]}\n' >plain
      printf '\xef\xbb\xbf{"candidates":[],"source":"a"}\r\n\r\n{"source":"b","candidates":["b"]}' >short
      printf '%s\n' '{"id": [1e3, {"x": null}], "source": "\u00e9\t\"[", "candidates": ["\ud83d\ude00 a", "\\"]}' >escapes
      printf '{"source": "a", "candidates": ["a", 1]}\n[true]\n' >types
      gzip <plain >plain.gz
      ;;
    *)
      echo "fuzz.sh: there is no parser called $1" >&2
      exit 2
      ;;
  esac
}

for parser in "${parsers[@]}"; do
  mkdir -p "build/fuzz/runs/$parser/inputs"
  (cd "build/fuzz/runs/$parser/inputs" && write_seeds "$parser")
done

install_packages "${BUILD_PACKAGES[@]}" clang-19 libclang-rt-19-dev
configure fuzz
compile build/fuzz fuzzers

jobs=()
for parser in "${parsers[@]}"; do
  run=build/fuzz/runs/$parser
  "build/fuzz/fuzz_$parser" "$run/inputs" -max_total_time="$seconds" -max_len=4096 -timeout=30 \
    -malloc_limit_mb=256 -print_final_stats=1 -artifact_prefix="$run/" 2>"$run/log" &
  jobs+=($!)
done

status=0
for index in "${!parsers[@]}"; do
  log=build/fuzz/runs/${parsers[index]}/log
  if wait "${jobs[index]}"; then
    echo "${parsers[index]}: clean after $(awk '/executed_units/ { print $2 }' "$log") inputs"
  else
    echo "${parsers[index]}: FAILED; see $log"
    status=1
  fi
done
exit $status
