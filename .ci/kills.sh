#!/usr/bin/env bash
# Kills processes whose commands have children, as often as the first argument says; `go test` alone does it a few times.
set -euo pipefail
cd "$(dirname "$0")/.."

go test ./durable/engine -run '^TestKillCommands$' -count 1 -timeout 1h -v -kills "${1:-600}"
