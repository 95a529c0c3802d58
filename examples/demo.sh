#!/usr/bin/env bash
# Repair a copy of the example fleet with the real cluster.yml. `make demo` runs this.
set -euo pipefail
cd "$(dirname "$0")/.."

demo=build/demo
rm -rf "$demo"
mkdir -p "$demo"
cp -RP examples/fleet "$demo/fleet"

ANSIBLE_DISPLAY_OK_HOSTS=false ANSIBLE_DISPLAY_SKIPPED_HOSTS=false \
    ansible-playbook -i "$demo/fleet/inventory.yml" -e "noloop_output_dir=$demo/output" --diff noloop.dns.cluster \
    </dev/null 2>&1 | cat

echo "The repaired hosts are in $demo/fleet/hosts, and the outputs in $demo/output:"
ls "$demo/output"
