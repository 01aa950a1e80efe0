#!/usr/bin/env bash
# Renders what `fgc graph` writes with the real Mermaid and Graphviz, and checks that a model's text stays text.
set -euo pipefail
cd "$(dirname "$0")/.."

missing=()
for tool in chromium:chromium npm:npm dot:graphviz; do
  command -v "${tool%:*}" >/dev/null || missing+=("${tool#*:}")
done
if [ ${#missing[@]} -gt 0 ]; then
  apt-get update -qq
  apt-get install -qq -y "${missing[@]}" >/dev/null
fi
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
go build -o "$out/fgc" ./cmd/fgc

draw() { # NAME MODEL FLAGS...
  local name=$1
  shift
  "$out/fgc" graph "$@" -o "$out/$name.mmd"
  "$out/fgc" graph "$@" --format dot -o "$out/$name.dot"
  if [[ " $* " == *" --trace "* ]]; then "$out/fgc" graph "$@" --format sequence -o "$out/$name-sequence.mmd"; fi
}
awkward=internal/render/draw/testdata/awkward.flow
cases=testdata/cases
draw awkward-flow $awkward
draw awkward-trace $awkward --trace
draw awkward-states $awkward --states
for model in agent_loop false_passes job_matching lease release saga webhook; do draw "$model" "$cases/$model.flow"; done
draw race $cases/webhook.flow --trace
draw records $cases/network.flow --trace
draw cycle $cases/fairness.flow -D Flapping=true --trace
draw no-steps $cases/fairness.flow -D Scheduled=false --trace
draw crashes $cases/saga.flow --crashes 1 --states

for file in "$out"/*.dot; do
  dot -Tsvg "$file" 2>"$out/complaints" >"$file.svg"
  [ ! -s "$out/complaints" ] || { cat "$out/complaints"; exit 1; }
done
(
  cd internal/render/draw/testdata/render
  npm ci --silent
  npm run --silent lint
  CHROMIUM=$(command -v chromium) node render.js "$out"/*.mmd
)

# Wrapping a label drops spaces.
shows() { [[ $(tr -d ' ' <"$out/$1") == *"${2// /}"* ]] || { echo "$1 does not show: $2"; exit 1; }; }
# shellcheck disable=SC2016 # this is the assert's message, as it is
message='"q" <b>x</b> &lt; #35; \N `c` *e* _u_ $$x$$ [a](b) %%{init: {}}%% fa:fa-x | ; --> "]'
shows awkward-trace.mmd.txt "$message"
shows awkward-trace-sequence.mmd.txt "$message"
shows awkward-trace-sequence.mmd.txt 'wrap: false → true'
shows awkward-flow.mmd.txt 'when ! /* direction TB */ wrap'
shows awkward-flow.mmd.txt '/* "<i>" */ 1 < 2'
shows awkward-states.mmd.txt '_note_ = {}'
shows awkward-trace.dot.svg '&quot;q&quot; &lt;b&gt;x&lt;/b&gt; &amp;lt; #35; \N'
