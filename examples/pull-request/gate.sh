#!/usr/bin/env bash
# Fail a pull request that brings a DNS trap, and tell the reviewer which names it reroutes.
# It needs no inventory, cluster or credential.
# Usage: gate.sh FILE-OR-FOLDER [THE SAME IN THE BASE BRANCH]
set -uo pipefail
manifests=${1:?Give a file or a folder of manifests}
base=${2:-}

rm -f noloop-output/report.md noloop-output/diff.md
if [[ -n $base ]]; then
    noloop diff --output-dir noloop-output -- "$base" "$manifests"
fi
noloop audit --output-dir noloop-output -- "$manifests"
status=$?

for summary in noloop-output/diff.md noloop-output/report.md; do
    if [[ -n ${GITHUB_STEP_SUMMARY:-} && -f $summary ]]; then
        cat "$summary" >>"$GITHUB_STEP_SUMMARY"
    fi
done
exit $status
