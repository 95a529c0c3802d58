"""The step in which each node sends its probes, within the time that the whole fleet has."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...module_utils.node.sending import Measured, Order
from .. import api, pipeline
from ..model.inputs import Inputs
from ..model.measurements import Measurement, Probe
from ..probes import budget
from ..probes.orders import NotSent, Send, measure
from ..report import output_folder
from . import gathering, inventory, slots
from .adapter import AnsibleTask
from .store import Lifetime, Slot

_CHARGED = Slot[float]("seconds of waiting", Lifetime.SURVEY)
Choose = Callable[[Inputs], Mapping[str, Sequence[Probe]]]


def sender(task: AnsibleTask) -> Send:
    """From the task's host."""

    def send(orders: list[Order]) -> Measured:
        reply = task.call("node.probing.run", orders)
        if "outcome" not in reply.values:
            raise NotSent(reply.failure or str(reply.values.get("msg", "")))
        return Measured(orders=reply.values["outcome"]["orders"], seconds=reply.values["outcome"]["seconds"])

    return send


def probe(task: AnsibleTask) -> dict[str, Any]:
    if slots.PLANNED.get():
        return {"skipped": True}
    return send_chosen(task, pipeline.probes_for) if has_nodes(task) else through_the_api(task)


def has_nodes(task: AnsibleTask) -> bool:
    return bool(inventory.node_hosts(task.variables["groups"]))


def through_the_api(task: AnsibleTask, question: tuple[str, str] | None = None) -> dict[str, Any]:
    if not slots.KUBECONFIG.get():
        return {"skipped": True}
    slots.PROBED.forget()
    inputs = gathering.gathered(task.variables, may_write=False)
    if not inputs.problems:
        slots.PROBED.put(replace(api.probed(inputs, question, may_create=not task.check_mode), manifests=()))
    return {}


def send_chosen(task: AnsibleTask, choose: Choose) -> dict[str, Any]:
    """The first host to get here chooses for all. A task of its own for that would slow runs that probe nothing."""
    if not slots.MAY_PROBE.get():
        return {"skipped": True}
    with output_folder.locked(Lifetime.SURVEY.folder):
        if _CHARGED.get() is None:
            for host, own in choose(gathering.gathered(task.variables, may_write=False)).items():
                slots.MEASUREMENTS[host].put([Measurement(probe, not_run="not-reached") for probe in own])
            _CHARGED.put(0.0)
    probes = [measured.probe for measured in slots.MEASUREMENTS[task.host].get() or ()]
    if not probes:
        return {"skipped": True}
    if budget.allows_another(_CHARGED.require()):
        slots.MEASUREMENTS[task.host].put(measure(probes, lambda orders: _charged(task, sender(task)(orders))))
    else:
        slots.MEASUREMENTS[task.host].put([Measurement(probe, not_run="deadline") for probe in probes])
    return {}


def _charged(task: AnsibleTask, measured: Measured) -> Measured:
    parallel = min(int(task.variables["ansible_forks"]), len(task.variables["ansible_play_batch"]))
    if seconds := budget.charge(measured["seconds"], parallel):
        with output_folder.locked(Lifetime.SURVEY.folder):
            _CHARGED.put(_CHARGED.require() + seconds)
    return measured
