"""Hold a plan against the one that was reviewed. What our own runs have done of that plan is no difference."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ...module_utils.node.snapshot import PlanMark
from ..model.findings import Finding, listing
from ..pipeline import Planning, Result
from ..report.plan_id import FINISH, RECREATE, PlanStep, plan_id, steps_of

_MOST_LINES = 12
_FIX = (
    "Review the new plan in this run's report, and give its plan.id in noloop_approved. "
    "Or take back what has changed since the review, and run again."
)


@dataclass(frozen=True)
class Approval:
    id: str
    steps: tuple[PlanStep, ...] | None = None  # None if only the id is known


def held_to(approval: Approval | None, result: Result, cluster_unfinished: bool = False) -> Result:
    """With the error plan-changed, unless its plan is the approved one or the rest of it."""
    finding = approval and result.planning and _objection(approval, result.planning, cluster_unfinished)
    return replace(result, findings=[finding, *result.findings]) if finding else result


def _objection(approval: Approval, planning: Planning, cluster_unfinished: bool) -> Finding | None:
    marks, steps = _marks(planning), steps_of(planning)
    begun = {host: mark for host, mark in marks.items() if mark["id"] == approval.id}
    due = _due(steps, begun)
    whole = {step.digest for step in due}.union(*(mark["steps"] for mark in begun.values()))
    if approval.id in (plan_id(step.digest for step in steps), plan_id(whole)):
        return None
    if approval.steps is None:
        lines = [f"Only its id is known, so this is the whole plan: {'; '.join(_grouped(steps)) or 'nothing to do'}."]
        return _finding(approval, steps, steps, lines)
    approved, present = set(approval.steps), {(step.host, step.what) for step in steps}
    done = {digest for mark in marks.values() for digest in mark["steps"]}
    unapproved = [step for step in due if step not in approved]
    gone = [step for step in approval.steps if (step.host, step.what) not in present and step.digest not in done]
    if cluster_unfinished or not steps:  # the cluster's journal doesn't say which plan has patched it
        gone = [step for step in gone if step.host]
    known = {(step.host, step.what) for step in approved}
    kinds = {
        "New": [step for step in unapproved if (step.host, step.what) not in known],
        "With other content": [step for step in unapproved if (step.host, step.what) in known],
        "No longer planned": gone,
    }
    lines = [f"{kind}: {'; '.join(_grouped(own))}." for kind, own in kinds.items() if own]
    return _finding(approval, steps, [*unapproved, *gone], lines) if lines else None


def marks_to_leave(approval: Approval | None, planning: Planning) -> dict[str, PlanMark]:
    """What each node's journal is to remember, so that any controller can tell the rest of this plan from another."""
    steps = steps_of(planning)
    own_id = plan_id(step.digest for step in steps)
    wanted = approval.id if approval else own_id
    begun = {host: mark for host, mark in _marks(planning).items() if mark["id"] == wanted}
    digests: dict[str, set[str]] = {host: set(mark["steps"]) for host, mark in begun.items()}
    for step in steps if wanted == own_id else _due(steps, begun):
        digests.setdefault(step.host, set()).add(step.digest)
    shared = digests.pop("", set())
    return {host: PlanMark(id=wanted, steps=sorted(own | shared)) for host, own in digests.items()}


def _marks(planning: Planning) -> dict[str, PlanMark]:
    return {host: mark for host, node in planning.draft.cluster.nodes.items() if (mark := node.snapshot.get("plan"))}


def _due(steps: Sequence[PlanStep], begun: Mapping[str, PlanMark]) -> list[PlanStep]:
    """Without those that only say that the approved plan was interrupted."""
    excused = {(host, FINISH) for host in begun} | ({("", RECREATE)} if begun else set())
    return [step for step in steps if (step.host, step.what) not in excused]


def _grouped(steps: Sequence[PlanStep]) -> Iterator[str]:
    hosts: dict[str, list[str]] = {}
    for step in steps:
        hosts.setdefault(step.what, []).extend(filter(None, [step.host]))
    for what, own in list(hosts.items())[:_MOST_LINES]:
        yield f"{what} on {listing(own)}" if own else what
    if len(hosts) > _MOST_LINES:
        yield f"and {len(hosts) - _MOST_LINES} more"


def _finding(approval: Approval, steps: Sequence[PlanStep], concerned: Sequence[PlanStep], lines: list[str]) -> Finding:
    head = f"The plan is {plan_id(step.digest for step in steps)}, but {approval.id} was approved."
    if len(approval.id) != len(plan_id(())):
        head += f" That is no whole id: it has {len(approval.id)} digits, and not {len(plan_id(()))}."
    hosts = tuple(sorted({step.host for step in concerned if step.host}))
    return Finding("plan-changed", " ".join([head, *lines]), _FIX, hosts, key="noloop_approved")
