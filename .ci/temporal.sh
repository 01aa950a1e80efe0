#!/usr/bin/env bash
# Tests temporal/ against a development server on loopback. Arguments replace those of `go test`.
set -euo pipefail
cd "$(dirname "$0")/../temporal"

prefix=${FGC_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/fgc-ci}/temporal
if [ ! -x "$prefix/bin/temporal" ]; then
  command -v micromamba >/dev/null || {
    echo "micromamba is missing: it installs the Temporal server from conda-forge" >&2
    exit 1
  }
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge temporalio-cli
fi

# Below the range from which the system gives out ports, so that no connection takes it meanwhile.
port=$((20000 + $$ % 10000))
log=$(mktemp)
# By default the server looks for new tasks 20 times a second, which would slow the tests and hide any overhead.
settings=(--dynamic-config-value history.transferProcessorMaxPollRPS=10000)
# With a task queue in several partitions, tasks stall for up to a tenth of a second at random, which would drown it.
if [[ " $* " == *" -bench "* ]]; then
  settings+=(--dynamic-config-value matching.numTaskqueueReadPartitions=1 --dynamic-config-value matching.numTaskqueueWritePartitions=1)
fi
"$prefix/bin/temporal" server start-dev --headless --ip 127.0.0.1 --port "$port" --log-level error "${settings[@]}" >"$log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null && wait "$server" || true; rm -f "$log"' EXIT

# The server says where it listens once it does.
deadline=$((SECONDS + 60))
until grep -q "Server: .*:$port" "$log"; do
  if ! kill -0 "$server" 2>/dev/null || [ "$SECONDS" -ge "$deadline" ]; then
    echo "the Temporal server did not start:" >&2
    cat "$log" >&2
    exit 1
  fi
  sleep 0.2
done

[ $# -gt 0 ] || set -- -timeout 5m ./...
FGC_TEST_TEMPORAL=127.0.0.1:$port go test -count=1 "$@"
