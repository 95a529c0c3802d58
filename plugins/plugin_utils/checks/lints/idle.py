"""cloud-controller-idle: a failed look-up at its start has left a cloud controller without its node controller."""

from collections.abc import Iterator

from ....module_utils.kube.idle import IDLE_POD
from ....module_utils.repair.protocol import IdleOrder
from ...model.documents import text_at
from ...model.findings import Blame, Finding
from ...model.messages import message
from ...model.objects import Objects
from ...trace.forecast import Forecast

IDLE = "cloud-controller-idle"


def idle_controllers(objects: Objects) -> dict[str, IdleOrder]:
    """By namespace/name."""
    found: dict[str, IdleOrder] = {}
    for note in objects.of_kind(IDLE_POD):
        key = text_at(note.body, "workload")
        namespace, _, name = key.partition("/")
        order = IdleOrder(kind=text_at(note.body, "workload_kind"), namespace=namespace, name=name, pods=[])
        found.setdefault(key, order)["pods"].append(note.name)
    return found


def check_idle(forecast: Forecast) -> Iterator[Finding]:
    for note in forecast.cluster.facts.objects.of_kind(IDLE_POD):
        key, name = text_at(note.body, "workload"), text_at(note.body, "lookup")
        yield Finding(
            code=IDLE,
            summary=message("idle.summary", workload=key, pod=note.name, name=name),
            fix=message("idle.fix", name=name),
            moments=("now",),
            blames=(Blame("idle", key),),
            subject=(key,),
        )
