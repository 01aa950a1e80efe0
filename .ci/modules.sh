#!/usr/bin/env bash
# Gets and installs both modules at the version that temporal/go.mod requires, from a proxy made of the last commit.
# Nothing built before can be reused, so it compiles only with --build. Otherwise `go install -n` loads every package.
set -euo pipefail
cd "$(dirname "$0")/.."

module=$(go list -m)
version=$(cd temporal && go list -m -f '{{.Version}}' "$module")
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT

mkdir "$work/source" "$work/user"
git archive HEAD | tar -x -C "$work/source"
go run .ci/proxy.go "$work/proxy" "$module" "$version" "$work/source"
go run .ci/proxy.go "$work/proxy" "$module/temporal" "$version" "$work/source/temporal"

# Dependencies come from what the go command has downloaded, if it has. The made-up version stays out of that cache.
GOPROXY="file://$work/proxy,file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)"
export GOPROXY GOSUMDB=off GOMODCACHE=$work/modules GOBIN=$work/bin GOFLAGS='-modcacherw -trimpath'
cd "$work/user"
go mod init example.com/user
go get "$module/durable/engine@$version"
graph=$(go mod graph)
if grep go.temporal.io <<<"$graph"; then
  echo "the root module brings Temporal with it" >&2
  exit 1
fi
go get "$module/temporal@$version"
go list -deps "$module/temporal" >/dev/null

for command in cmd/fgc temporal/cmd/fgc-temporal; do
  if [ "${1:-}" = --build ]; then
    go install "$module/$command@$version"
    "$GOBIN/${command##*/}" --help >/dev/null
  elif ! go install -n "$module/$command@$version" 2>"$work/plan"; then
    tail "$work/plan" >&2
    exit 1
  fi
done
