"""Verify the names in noloop_expect by real lookups, before a change and after it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..model.measurements import Probe, Sender
from ..model.messages import Message, message
from ..pipeline import Planning, Result
from ..probes.choosing import Chooser
from ..probes.orders import Send, measure_from_anywhere
from ..report.explanation_measured import Outcome, outcome_of
from ..report.sentences import render
from ..trace.clients.client import clients_named
from .lines import line
from .state import Repair


class Lookup(NamedTuple):
    probe: Probe
    stand_in: Sender  # if the client's pod is gone by then

    def send(self, send: Send) -> Outcome:
        return outcome_of(*measure_from_anywhere([self.probe], send, self.stand_in))


@dataclass(frozen=True)
class Expectation:
    title: str  # the name and its client
    host: str  # the node that sends the queries
    before: Lookup | None
    after: Lookup | Message  # or why there is none


def expectations(result: Result, planning: Planning, api_host: str) -> Iterator[Expectation]:
    """Each is asked for from one node: one with a pod of the client, and by preference that of the other queries."""
    wanted = planning.draft.cluster.facts.settings.expectations
    choosers = [Chooser(planning.found.now), Chooser(planning.draft.forecast.now)] if wanted else []
    for name, whose in wanted:
        before, after = (_lookups(chooser, name, whose) for chooser in choosers)
        if not after:
            continue
        host = min(after, key=lambda host: (_rank(after[host]), host != api_host, host))
        old, new = before.get(host), after[host]
        if isinstance(old, Lookup) and isinstance(new, Lookup) and old.stand_in != new.stand_in:
            new = new._replace(probe=new.probe._replace(sender=new.stand_in))  # a running pod keeps its resolv.conf
        first = old if isinstance(old, Lookup) else None
        yield Expectation(f"{name} from {whose}", host, first, excuse(result, (name, whose)) or new)


def _rank(lookup: Lookup | Message) -> int:
    return 2 if isinstance(lookup, Message) else 0 if lookup.probe.sender.pods else 1


def _lookups(chooser: Chooser, name: str, whose: str) -> dict[str, Lookup | Message]:
    found: dict[str, Lookup | Message] = {}
    for client in clients_named(whose, chooser.state, "noloop_expect"):
        for node in (node for node in chooser.state.hosts if node.read and client.runs_on(node)):
            stand_in, own = chooser.stand_in(client, node), chooser.sender(client, node)
            sender = own if own and not own.restricted else stand_in
            probe = sender and chooser.lookup(client, sender, name, even_in_a_loop=True)
            if node.variables.has("noloop_root"):
                found[node.name] = message("not_run.folder")
            else:
                found[node.name] = Lookup(probe, stand_in) if probe and stand_in else message("not_run.no-query")
    return found


def excuse(result: Result, subject: Sequence[str]) -> Message | None:
    if any(finding.subject == subject and finding.accepted is not None for finding in result.findings):
        return message("verification.accepted")
    is_left = any(finding.subject == subject for finding in result.remaining)
    return message("verification.left") if is_left else None


def resolves(outcome: Outcome) -> bool:
    return bool(outcome.result and outcome.result.status == "answer")


def is_due(repair: Repair) -> bool:
    """While cluster DNS itself fails, or the change is to be undone anyway, the names would tell nothing more."""
    return repair.health.serves and repair.stop != "gate"


def conclude(repair: Repair, expectation: Expectation, outcome: Outcome) -> None:
    """Only a name that is known to have resolved before is the change's doing."""
    health = repair.health
    if isinstance(expectation.after, Message):
        repair.notes.append(line("verification.not-looked-up", name=expectation.title, why=expectation.after))
        return
    reply = outcome.result.told if outcome.result else message("verification.not-sent", why=outcome.not_sent or "")
    told = line("verification.looked-up", name=expectation.title, host=expectation.host, reply=reply)
    if resolves(outcome):
        repair.notes.append(told)
        return
    is_new = bool(outcome.result) and expectation.title in health.resolved_before
    repair.failures.append(line("verification.failed", why=repair.halt("verification", told, is_new)))
    health.verified = False
    health.found_wanting |= bool(outcome.result)
    is_kept = repair.schedule.acts and not is_new
    verdict = message("verification.unresolved-and-kept" if is_kept else "verification.unresolved")
    health.verdict = health.verdict or render(verdict)
