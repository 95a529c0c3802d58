"""Probe from a node straight after it was read. There is no task for it, so it costs nothing when it is off."""

from ...module_utils.dns.client import ProbeResult
from ...module_utils.dns.wire import Question
from ..model.errors import InvalidInput
from ..model.inputs import HostInput
from ..model.probes import Probes
from ..probe_queries import probe
from . import manifest_files
from .adapter import AnsibleTask


class _ModuleFailed(Exception):
    pass


def probe_node(task: AnsibleTask, host: HostInput) -> Probes:
    def ask(servers: list[str], questions: list[Question]) -> list[ProbeResult]:
        reply = task.run_module("dns_probe", {"servers": servers, "queries": [one._asdict() for one in questions]})
        if "results" not in reply.values:
            raise _ModuleFailed(reply.failure or str(reply.values.get("msg", "the node gave no result.")))
        return list(reply.values["results"])

    if host.variables.has("noloop_root"):
        return Probes(error="the node is a folder (noloop_root).")
    try:
        return probe(host, manifest_files.read_manifests(host.variables), ask)
    except (InvalidInput, _ModuleFailed) as error:
        return Probes(error=str(error))
