"""The outputs beside the report."""

from ..model import stock
from ..model.yaml_writer import dump
from ..pipeline import Planning
from ..planner.delivery import patch_file

COREFILES = {"coredns": "Corefile", "node-cache": "Corefile.nodelocal"}
OCCM_VALUES = "occm-values.yaml"
_NO_COREDNS = "# The installer deploys no CoreDNS. This is a stock one.\n"


def files(planning: Planning) -> dict[str, str]:
    """Text by name."""
    draft = planning.draft
    facts = draft.cluster.facts
    servers = (*draft.forecast.installed.state.servers, *draft.forecast.now.state.servers)
    found = {COREFILES[server.program]: server.text for server in servers}
    found.setdefault("Corefile", _NO_COREDNS + stock.coredns(facts.domain))
    if facts.openstack:
        found[OCCM_VALUES] = _occm_values(planning)
    for change in planning.delivery.objects:
        namespace, _, name = change.key.partition("/")
        command = f"kubectl -n {namespace} patch {change.kind.lower()} {name} --type merge --patch-file THIS_FILE"
        metadata = {"name": name, "namespace": namespace}
        head = {"apiVersion": change.api_version, "kind": change.kind, "metadata": metadata}
        note = "Merge it into the object's source, whose other settings it doesn't show, or run:"
        found[patch_file(change)] = f"# Planned by noloop.dns. {note}\n# {command}\n{dump({**head, **change.patch})}"
    return found


def _occm_values(planning: Planning) -> str:
    values: dict[str, object] = {"dnsPolicy": "Default"}
    for workload in planning.draft.forecast.now.state.workloads:
        if workload.openstack and workload.host_aliases:
            values["hostAliases"] = workload.alias_specs
    why = "OCCM must find Keystone before CoreDNS can be scheduled, so it uses the node's DNS."
    return f"# Values for the openstack-cloud-controller-manager chart, by noloop.dns.\n# {why}\n{dump(values)}"
