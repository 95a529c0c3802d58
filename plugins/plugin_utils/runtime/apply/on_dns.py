"""The steps that read the DNS pods and query them, before and after a change."""

from collections.abc import Callable
from functools import partial

from ....module_utils.repair.protocol import Checked, Stopped
from ....module_utils.waiting import wait_until
from ...probes.remote import tunnels
from ...repair import cluster, expected, verification
from ...repair.state import is_stopped
from ...report.explanation_measured import Outcome
from .. import probing, slots
from .step import SKIPPED, Reply, Step, TaskResult

_MOST_SECONDS_TO_ANSWER = 45


def read_before(step: Step) -> TaskResult:
    return _read(step, patience=0) if verification.wants_baseline(step.repair, step.hosts) else SKIPPED


def read_after(step: Step) -> TaskResult:
    return _read(step, _patience(step)) if verification.asks_cluster(step.repair) else SKIPPED


def ask_before(step: Step) -> TaskResult:
    if not verification.wants_baseline(step.repair, step.hosts):
        return SKIPPED
    verification.note_baseline(step.repair, _ask(step, patience=0, may_excuse=False))
    return {}


def ask_after(step: Step) -> TaskResult:
    if not verification.is_due(step.repair):
        return SKIPPED
    lacking = verification.lacking(step.repair, step.hosts, _has_errors())
    if not verification.asks_cluster(step.repair):
        verification.conclude_from_files(step.repair, lacking)
        return SKIPPED
    answers = _ask(step, min(_patience(step), _MOST_SECONDS_TO_ANSWER), may_excuse=True)
    verification.conclude(step.repair, answers, lacking)
    return {}


def expect_before(step: Step) -> TaskResult:
    """Runs once for each node that has names of noloop_expect to look up."""
    if not verification.wants_baseline(step.repair, step.hosts):
        return SKIPPED
    send = probing.sender(step.task)
    step.repair.health.resolved_before += [
        wanted.title
        for wanted in _expectations(step)
        if wanted.before and isinstance(wanted.after, expected.Lookup) and expected.resolves(wanted.before.send(send))
    ]
    return {}


def expect_after(step: Step) -> TaskResult:
    if not expected.is_due(step.repair):
        return SKIPPED
    send, own = probing.sender(step.task), _expectations(step)
    outcomes = dict.fromkeys(own, Outcome())

    def fault() -> str:
        for wanted in own:
            if isinstance(wanted.after, expected.Lookup) and not expected.resolves(outcomes[wanted]):
                outcomes[wanted] = wanted.after.send(send)
        return "not yet" if any(last.result and not expected.resolves(last) for last in outcomes.values()) else ""

    wait_until(fault, min(_patience(step), _MOST_SECONDS_TO_ANSWER))
    for wanted, outcome in outcomes.items():
        expected.conclude(step.repair, wanted, outcome)
    return {}


def _expectations(step: Step) -> list[expected.Expectation]:
    return [expectation for expectation in slots.EXPECTATIONS.require() if expectation.host == step.task.delegate]


def _patience(step: Step) -> int:
    """Only a change gives a reason to wait."""
    return step.repair.scope.settings.timeout if step.repair.scope.changes or slots.REPAIRED.get() else 0


def _has_errors() -> bool:
    """Those that this play's repair has said it would leave don't count."""
    repaired, planned = slots.REPAIRED.get(), slots.PLANNED.get()
    are_left = repaired and planned and set(planned.now) <= {finding["id"] for finding in repaired.left}
    is_measured = bool(planned and any(finding["evidence"] == "probed" for finding in planned.left))
    return (slots.ORDERS.require()["broken_before"] or is_measured) and not are_left


def _read(step: Step, patience: int) -> TaskResult:
    def is_early(reply: Checked | Stopped) -> bool:
        return not is_stopped(reply) and bool(verification.pod_faults(step.repair, orders, reply["servers"]))

    orders = slots.ORDERS.require()
    reply = _polled(lambda: step.on_cluster("check", Checked), is_early, patience)
    if is_stopped(reply):
        cluster.take(step.repair, reply)
    else:
        step.repair.health.seen = reply
    return {}


def _ask(step: Step, patience: int, may_excuse: bool) -> verification.Answers:
    orders, node = slots.ORDERS.require(), slots.NODE_ORDERS[step.repair.access.query_host].get()
    access = step.repair.access
    send = probing.sender(step.task) if access.query_host else partial(tunnels.send, access.kubeconfig, access.context)
    return _polled(
        lambda: verification.ask(step.repair, orders, send, node, may_excuse),
        lambda answers: bool(answers.faults) and "pods" not in answers.faults,  # the pods have had their time
        patience,
    )


def _polled(read: Callable[[], Reply], is_early: Callable[[Reply], bool], patience: int) -> Reply:
    seen: list[Reply] = []

    def fault() -> str:
        seen.append(read())
        return "not yet" if is_early(seen[-1]) else ""

    wait_until(fault, patience)
    return seen[-1]
