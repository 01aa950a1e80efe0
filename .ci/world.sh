#!/usr/bin/env bash
# Executes a thousand random models against a fake world, and sees that this finds a violation without each main rule
# of execution; `go test` alone tries a few models.
set -euo pipefail
cd "$(dirname "$0")/../durable/internal/worldtest"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go test -c -o "$work/worldtest" .

run() { "$work/worldtest" -test.timeout 15m -test.run "$@"; }

half=500
run InvariantsHoldOfTheWorld -first 0 -seeds $half &
first=$!
status=0
run InvariantsHoldOfTheWorld -first $half -seeds $half || status=1
wait $first || status=1
run EachRuleIsMissed -test.v -rules -seeds $half || status=1
exit $status
