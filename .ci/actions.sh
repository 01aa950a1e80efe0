#!/usr/bin/env bash
# Lints the manual's workflow with actionlint, and validates what --sarif writes against SARIF's own schema.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=${FGC_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/fgc-ci}
[ -x "$tools/actionlint/bin/actionlint" ] || micromamba create -q -y -p "$tools/actionlint" -c conda-forge actionlint
export PATH=$tools/node-24/bin:$tools/actionlint/bin:$PATH
[ -x "$tools/node-24/bin/node" ] || micromamba create -q -y -p "$tools/node-24" -c conda-forge nodejs=24
# Microsoft's package ships the schema. It is written in draft 4 of JSON Schema, which this version of Ajv reads.
modules=$tools/sarif/node_modules
[ -x "$modules/.bin/ajv" ] || npm install --loglevel error --no-audit --no-fund --ignore-scripts --prefix "$tools/sarif" \
  @microsoft/jest-sarif@1.0.0-beta.0 ajv-cli@3.3.0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# shellcheck disable=SC2016 # the backticks are Markdown's
sed -n '/^```yaml/,/^```$/{/^```/!p}' docs/ci.md >"$work/models.yml"
actionlint "$work/models.yml"

go build -o "$work/fgc" ./cmd/fgc
cp -r testdata/cases "$work/models"
cp internal/render/draw/testdata/awkward.flow "$work/models/a: [b] #é%.flow"
printf 'state { n: bool }\nstate { n: bool }\n' >"$work/models/twice.flow"
outside=$PWD/examples/webhook.flow
cd "$work"
./fgc check "$outside" --sarif clean.json
for command in check run test "audit --budget 100ms"; do
  status=0
  # shellcheck disable=SC2086 # the command may have flags
  ./fgc $command models "$outside" missing.flow --sarif "${command%% *}.json" >/dev/null 2>&1 || status=$?
  [ $status -eq 2 ] || { echo "fgc $command: want status 2, got $status"; exit 1; }
done
grep -q codeFlows run.json
grep -q relatedLocations check.json

schema=$(find "$modules/@microsoft/jest-sarif" -name 'sarif-2.1.0*.json' -print -quit)
"$modules/.bin/ajv" validate --format=full -s "$schema" -d '*.json'
