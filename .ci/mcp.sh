#!/usr/bin/env bash
# Lists and calls the tools of `fgc mcp` with the official MCP Inspector's command line.
set -euo pipefail
cd "$(dirname "$0")/.."

inspector=2.12.0
tools=${FGC_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/fgc-ci}
export PATH=$tools/node-24/bin:$PATH
[ -x "$tools/node-24/bin/node" ] || micromamba create -q -y -p "$tools/node-24" -c conda-forge nodejs=24
home=$tools/mcp-inspector-$inspector
[ -x "$home/node_modules/.bin/mcp-inspector" ] ||
  npm install --loglevel error --no-audit --no-fund --ignore-scripts --prefix "$home" "@modelcontextprotocol/inspector@$inspector"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -o "$work/fgc" ./cmd/fgc
export FGC_STATE="$work/.state"
cp examples/execution/release.flow "$work"
cd "$work"
cat >servers.json <<EOS
{"mcpServers": {"fgc": {"command": "$work/fgc", "args": ["mcp", "--allow", "read,write,execute", "--workspace", "$work"]}}}
EOS

expect() { # PATTERN ARGUMENTS...
  local pattern=$1
  shift
  # A tool's refusal makes the Inspector exit non-zero, and some of these calls must be refused.
  HOME=$work "$home/node_modules/.bin/mcp-inspector" --cli --config servers.json --server fgc "$@" >reply 2>&1 || true
  # A tool's reply is JSON within a JSON string, so its quotes are escaped.
  sed -i 's/\\"/"/g' reply
  grep -qE "$pattern" reply || {
    cat reply
    echo "want $pattern from: $*"
    exit 1
  }
  echo "ok  $*"
}
call() { # PATTERN TOOL NAME=VALUE...
  expect "$1" --method tools/call --tool-name "$2" --tool-arg "${@:3}"
}

expect '"name": "promote_draft"' --method tools/list
expect 'fgc://flows/release.flow' --method resources/list
call '"kind":"step"' catalog query=http_get
call '"enabled":false' create_flow path=seats.flow template=starter
call '"invariant:NeverOverbooked"' edit path=seats.flow 'operations=[{"op":"set_constant","name":"Atomic","text":"false"}]'
call '"error":"version_conflict"' save_flow path=seats.flow base=stale 'text=model Other'
start=(path=release.flow request_key=first 'input={"title":"Fix","failures":0,"review":"approved","digest":"9f2c"}')
call '"error":"disabled"' start_run "${start[@]}"
./fgc enable release.flow >/dev/null
call '"printed":"published Fix' start_run "${start[@]}"
