#!/usr/bin/env bash
# Holds six thousand random models against the naive checker, and builds some hundreds; `go test` alone tries a few.
set -euo pipefail
cd "$(dirname "$0")/../codegen/internal/difftest"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go test -c -o "$work/difftest" .

run() { "$work/difftest" -test.timeout 15m -test.run "$@"; }

half=3000
run GeneratedModels -first 0 -seeds $half &
first=$!
status=0
run GeneratedModels -first $half -seeds $half || status=1
wait $first || status=1
run GeneratedCode -seeds 300 || status=1
exit $status
