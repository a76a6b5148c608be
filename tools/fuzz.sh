#!/usr/bin/env bash
# Fuzzes the named parsers, or all, for FUZZ_SECONDS each and FUZZ_JOBS at a time. Corpora, logs and finds are
# in build/fuzz/runs.
set -euo pipefail

fuzz() {
  local folder=build/fuzz/runs/$1 status=0
  mkdir -p "$folder/corpus"
  LANEWISE_PARSER=$1 build/fuzz/tests/fuzz/lanewise_fuzzer "$folder/corpus" "tests/fuzz/inputs/$1" \
    -max_total_time="${FUZZ_SECONDS:-600}" -max_len=4096 -timeout=20 -rss_limit_mb=4096 -print_final_stats=1 \
    -artifact_prefix="$folder/" >"$folder/log" 2>&1 || status=1
  echo "$1: $(sed -n 's/^stat::number_of_executed_units: *//p' "$folder/log") runs $(grep -m 1 SUMMARY "$folder/log")"
  return $status
}
export -f fuzz

if (($#)); then printf '%s\n' "$@"; else ls tests/fuzz/inputs; fi |
  xargs -P "${FUZZ_JOBS:-$(getconf _NPROCESSORS_ONLN)}" -n 1 bash -c 'fuzz "$0"'
