#!/usr/bin/env bash
# Fail a pull request that brings a DNS trap. It needs no inventory, cluster or credential.
# Usage: gate.sh FILE-OR-FOLDER [OPTION OF ansible-playbook...]
set -uo pipefail
export NOLOOP_MANIFESTS=${1:?Give a file or a folder of manifests}
shift

rm -f noloop-output/report.md
# Through the environment, a path may have spaces and quotes.
ansible-playbook noloop.dns.audit -e "{noloop_manifests: \"{{ lookup('env', 'NOLOOP_MANIFESTS') }}\"}" "$@"
status=$?

if [[ -n ${GITHUB_STEP_SUMMARY:-} && -f noloop-output/report.md ]]; then
    cat noloop-output/report.md >>"$GITHUB_STEP_SUMMARY"
fi
exit $status
