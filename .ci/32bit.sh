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
cd examples/payments
go "${check[@]}" .
