#!/usr/bin/env bash
# Makes the stores of format 1 with a build of commit 7dfc037: bash make.sh path/to/that/fgc
# The stores stand for what users have, so do not make them again with a later build.
# The freeze `budget` is left out, as it takes a log of 100,000 entries.
set -u
released=$(realpath "$1")
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$here"/*.flow "$here/step.sh" "$work"
cd "$work" || exit

fgc() { "$released" "$@"; }
sell() { MODE=$2 fgc exec shop.flow --input "{\"o\": \"$1\"}" --request-key "sell $1"; }
approve() { fgc signal shop.flow Approve --input "{\"o\": \"$1\"}"; }
note() { fgc signal shop.flow Note --input "{\"o\": \"$1\", \"note\": $2}"; }
cancel_newest() { fgc runs cancel "$(fgc runs --limit 1 --json | grep -m1 -o '"id": *"[^"]*' | sed 's/.*"//')"; }
keep() {
	# This is the last process to close the store, so the write-ahead log is in the database afterwards.
	fgc runs verify && fgc runs && gzip -9n <"$FGC_STORE/runs.db" >"$here/$1.db.gz"
}
long="\"$(printf 'long %.0s' {1..80})\""

export FGC_STORE=plain
sell completed ok
note completed "$long"
approve completed
sell failed fail
sell parked ok
note parked '{"a": "<b>"}'
note parked "$long"
sell cancelled ok
cancel_newest
sell unknown unknown
sell junk junk
sell queued unknown
note queued '"first"'
note queued "$long"
sell interrupted crash
fgc exec own.flow --input '{"page": "completed"}'
MODE=crash fgc exec own.flow --input '{"page": "interrupted"}'
PATH=/nowhere fgc exec own.flow --input '{"page": "not made"}'
MODE=unknown fgc exec door.flow --instance front
cancel_newest
fgc exec door.flow --instance front
keep plain

export FGC_STORE=keyed FGC_AUDIT_KEY=secret
sell completed ok
approve completed
sell parked ok
keep keyed
