#!/usr/bin/env bash
# Fails if the committed API types or bundle are not what their sources make.
set -euo pipefail
cd "$(dirname "$0")/.."

stale() {
	echo "$1 is out of date: run make web" >&2
	exit 1
}

npm run -s types -- --check || stale web/src/api/schema.d.ts

fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT
npm run -s build -- --outDir "$fresh/built" --logLevel warn
# Versions of Node compress differently.
cp -r dist "$fresh/committed"
find "$fresh" -name '*.gz' -exec gunzip {} +
diff -rq "$fresh/committed" "$fresh/built" >/dev/null || stale web/dist
