"""Probe from a node straight after it was read. There is no task for it, so it costs nothing when it is off."""

from ...module_utils.dns.client import ProbeResult
from ...module_utils.dns.wire import Question
from ..model.errors import InvalidInput
from ..model.inputs import HostInput
from ..model.probes import Probes
from ..probe_queries import probe
from ..report.sentences import render
from ..trace.lookups import Ask, NotSent
from . import slots
from .adapter import AnsibleTask


def sender(task: AnsibleTask) -> Ask:
    """Sends queries from the task's host. It raises NotSent."""

    def ask(servers: list[str], questions: list[Question]) -> list[ProbeResult]:
        reply = task.run_module("dns_probe", {"servers": servers, "queries": [one._asdict() for one in questions]})
        if "results" not in reply.values:
            raise NotSent(reply.failure or str(reply.values.get("msg", "the node gave no result.")))
        return list(reply.values["results"])

    return ask


def probe_node(task: AnsibleTask, host: HostInput) -> Probes:
    if host.variables.has("noloop_root"):
        return Probes(error="the node is a folder (noloop_root).")
    try:
        return probe(host, slots.MANIFESTS.get() or (), sender(task))
    except InvalidInput as error:
        return Probes(error=render(error.summary))
    except NotSent as error:
        return Probes(error=str(error))
