"""A plan as a set of steps, and its id: a digest of all that it would write and restart, and of nothing else."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...module_utils.repair.protocol import Edit
from ..checks.lints.stale import stale_pods
from ..model.variables import EXPORTED
from ..pipeline import Planning
from ..planner.delivery import is_live, patch_file

# An interrupted run leaves these two behind, so they may join a plan that has been begun.
FINISH = "finish the steps of an earlier run"
RECREATE = "recreate the DNS pods that have an old resolv.conf"


class PlanStep(NamedTuple):
    host: str  # "" for the cluster
    what: str
    digest: str  # of the host, the words and the content


def plan_id(digests: Iterable[str]) -> str:
    return _digest(sorted(set(digests)))


def identity(planning: Planning) -> dict[str, object]:
    """As the report has it."""
    steps = steps_of(planning)
    return {"id": plan_id(step.digest for step in steps), "steps": [step._asdict() for step in steps]}


def steps_of(planning: Planning) -> list[PlanStep]:
    on_nodes = list(_on_nodes(planning))
    found = [*on_nodes, *_on_objects(planning), *_for_the_installer(planning)]
    stale = any(pod.server.live for pod in stale_pods(planning.draft.forecast.now))
    if stale and not on_nodes:  # else the nodes' steps imply it, wherever the pods run today
        found.append(_step("", RECREATE))
    found += [_step("", f"recreate the idle pods of {key}") for key in planning.draft.idle]
    found += [_step(host, FINISH) for host, node in planning.draft.cluster.nodes.items() if node.snapshot["unfinished"]]
    return sorted(set(found))


def _on_nodes(planning: Planning) -> Iterator[PlanStep]:
    """An edit's digest of the file as it was read is left out: the rest of the file is not the plan's."""
    draft = planning.draft
    for host, change in planning.delivery.nodes.items():
        for edit in change.edits + change.static_pod_edits:
            yield _step(host, _words(edit), {key: value for key, value in edit.items() if key != "digest"})
        if change.restart:
            yield _step(host, f"restart {draft.forecast.installer.service(draft.cluster.nodes[host]) or 'kubelet'}")


def _words(edit: Edit) -> str:
    if edit["op"] == "write":
        return f"write {edit['path']}"
    setting = f"--{edit['name']}" if edit["op"] == "flag" else ".".join(edit["keys"])
    return f"set {setting} in {edit['path']}"


def _on_objects(planning: Planning) -> Iterator[PlanStep]:
    for change in planning.delivery.objects:
        live = is_live(planning.draft, change)
        yield _step(
            "", f"patch {change.kind} {change.key}" if live else f"hand over {patch_file(change)}", change.patch
        )


def _for_the_installer(planning: Planning) -> Iterator[PlanStep]:
    found = planning.found
    for host, values in found.installer.planned_variables(found.cluster, planning.draft.plan).items():
        for name, value in values.items():
            if not name.startswith(EXPORTED):
                yield _step(host, f"give the installer {name}", value)


def _step(host: str, what: str, content: object = None) -> PlanStep:
    return PlanStep(host, what, _digest([host, what, content])[:32])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
