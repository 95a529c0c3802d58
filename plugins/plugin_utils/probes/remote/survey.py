"""Probe a cluster of which there is only a kubeconfig."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from ....module_utils.kube.client import Client
from ....module_utils.kube.config import KubeconfigError
from ....module_utils.kube.objects import is_ready
from ...model.errors import InvalidInput
from ...model.findings import Finding
from ...model.inputs import Inputs, LiveInput
from ...model.measurements import Measurement, probe_mode
from ...model.messages import message
from ...model.objects import KubeObject
from ...reading import kubeconfig
from ...reading.api_nodes import linux_nodes
from ...trace.clients.client import clients_named
from ...trace.topology import Topology
from ..orders import measure
from . import choosing, jobs, probe_pods, tunnels
from .settings import IGNORED, PodSettings, pod_settings

Observe = Callable[[Inputs], Topology | None]  # the cluster as it is now, unless the input is not understood


def probed(inputs: Inputs, observe: Observe, question: tuple[str, str] | None, may_create: bool) -> Inputs:
    """With what the probes show. `question` is a name and its client; without one, the probes are an audit's."""
    if inputs.problems or not ((live := inputs.live) and live.objects):
        return inputs
    try:
        settings, may_send = pod_settings(inputs.variables), probe_mode(inputs.variables) != "false"
        if settings and not may_create:
            settings, inputs = None, replace(inputs, notices=[*inputs.notices, IGNORED])
        path, context = kubeconfig.chosen(inputs.variables)[0], live.context
        api = Client(path, retry_reads=True, context=context) if settings else None
        if api and settings:
            inputs = _with_shown_nodes(inputs, live, api, settings)
        if not (may_send and (topology := observe(inputs))):
            return inputs
        name, clients = (
            (question[0], clients_named(question[1], topology.state, "noloop_from")) if question else ("", [])
        )
    except InvalidInput:  # the check reports it
        return inputs
    except KubeconfigError as error:  # its credential plugin has failed since the cluster was read
        summary = message("input.cluster-not-read", why=str(error))
        return replace(inputs, problems=[InvalidInput(summary, message("input.cluster-not-read-fix"))])
    probes = choosing.probes(topology, settings.namespace if settings else "", name, clients)
    tunnelled = (probe for probe in probes if probe.sender.kind == "tunnel")
    measurements: list[Measurement] = measure(tunnelled, partial(tunnels.send, path, context))
    if api and settings:
        own = [probe for probe in probes if probe.sender.kind != "tunnel"]
        nodes = {probe.sender.pods[0]: probe.sender.node for probe in own}
        measurements += measure(own, partial(probe_pods.send, api, settings, nodes))
    return replace(inputs, measurements=choosing.trusted(measurements))


def _with_shown_nodes(inputs: Inputs, live: LiveInput, api: Client, settings: PodSettings) -> Inputs:
    nodes = linux_nodes(KubeObject(body) for body in live.objects if body["kind"] == "Node")
    notes, failed = probe_pods.show(api, settings, [node.name for node in nodes if is_ready(dict(node.body))])
    failed |= {node.name: jobs.Outcome(not_run="not-ready") for node in nodes if not is_ready(dict(node.body))}
    live = replace(live, objects=[*live.objects, *notes])
    return replace(inputs, live=live, notices=[*inputs.notices, *_unshown(failed, settings)])


def _unshown(failed: dict[str, jobs.Outcome], settings: PodSettings) -> Iterator[Finding]:
    for node, outcome in failed.items():
        why = message(f"not_run.{outcome.not_run}", detail=outcome.detail)
        summary = message("probe_pods.not-shown", why=why)
        fix = message("probe_pods.not-shown-fix", image=settings.image, namespace=settings.namespace)
        subject = ("probe-pods", outcome.not_run)
        yield Finding("not-inspected", summary, fix, (node,), "warning", ("now",), subject=subject)
