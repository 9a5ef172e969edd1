#!/usr/bin/env bash
# Says what the checkout changes in each overlay, against a commit. It fails if an edit will be refused.
# Run it where overlays/ is, with kustomize and mullion on PATH: ci/diff.sh origin/main
set -euo pipefail

base=$(mktemp -d)
trap 'rm -rf "$base"' EXIT
git archive "${1:?Name the commit to compare with.}" | tar -x -C "$base"

status=0
for overlay in overlays/*/; do
  echo "== $overlay"
  # An overlay that is new has no old side.
  if [ -d "$base/$overlay" ]; then kustomize build "$base/$overlay"; fi >"$base/old.yaml"
  kustomize build "$overlay" | mullion diff "$base/old.yaml" - || status=1
done
exit "$status"
