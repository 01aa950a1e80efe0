#!/usr/bin/env bash
# Lints the HTML report's script, and tests the page in headless Chromium.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v chromium >/dev/null && command -v npm >/dev/null || {
  apt-get update -qq
  apt-get install -qq -y chromium $(command -v npm >/dev/null || echo npm) >/dev/null
}
built=$(mktemp -d)
trap 'rm -rf "$built"' EXIT
go build -o "$built/fgc" ./cmd/fgc

cd internal/render/page/browser
npm ci --silent
npm run --silent lint
FGC=$built/fgc CHROMIUM=$(command -v chromium) npm test --silent
