#!/usr/bin/env bash
# Generated packages are a part of their users' programs, so they and the runtime must work where an int has 32 bits.
set -euo pipefail
cd "$(dirname "$0")/.."

export GOARCH=386
check=(vet)
if [ "$(go env GOHOSTOS)/$(go env GOHOSTARCH)" = linux/amd64 ]; then
  check=(test -short)
else
  export GOOS=linux
fi
go "${check[@]}" ./runtime/machine ./runtime/explore ./runtime/internal/...
go -C examples/payments "${check[@]}" .

# This model has types with more than 2^32 values. Its package is in the module, so that it finds the runtime.
package=$(mktemp -d _32bit.XXXXXX)
trap 'rm -rf "$package"' EXIT
cp typecheck/testdata/everything.flow "$package"
GOOS='' GOARCH='' go run ./cmd/fgc build --package wide --dir "$package" --handlers "$package/everything.flow"
go vet "./$package"
