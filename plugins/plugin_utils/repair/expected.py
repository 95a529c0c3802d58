"""Verify the names in noloop_expect by real lookups, before a change and after it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..model.cluster import State
from ..model.findings import Finding
from ..pipeline import Planning, Result
from ..trace.clients.client import clients_named
from ..trace.lookups import Lookup, Outcome, lookup_for
from .state import Repair

_UNRESOLVED = "A name in noloop_expect does not resolve."


@dataclass(frozen=True)
class Expectation:
    title: str  # the name and its asker
    host: str  # the node that sends the queries
    before: Lookup
    after: Lookup


def expectations(result: Result, planning: Planning, api_host: str) -> Iterator[Expectation]:
    """Each is asked for from one node, by preference the one that sends the other queries."""
    found, planned = planning.found.now.state, planning.draft.forecast.now.state
    for name, whose in planned.facts.settings.expectations:
        before, after = (_lookups(state, name, whose) for state in (found, planned))
        if not after:
            continue
        host = min(after, key=lambda one: (bool(after[one].obstacle), one != api_host, one))
        lookup = replace(after[host], obstacle=_excuse(result, name, whose) or after[host].obstacle)
        yield Expectation(f"{name} from {whose}", host, before.get(host, lookup), lookup)


def _lookups(state: State, name: str, whose: str) -> dict[str, Lookup]:
    askers = clients_named(whose, state, "noloop_expect")
    return {
        node.name: lookup_for(state, one, node, name)
        for one in askers
        for node in state.hosts
        if node.read and one.runs_on(node)
    }


def _excuse(result: Result, name: str, client: str) -> str:
    def is_about_it(finding: Finding) -> bool:
        return finding.code == "name-unresolved" and finding.subject == (name, client)

    if any(is_about_it(finding) and finding.accepted is not None for finding in result.findings):
        return "its finding is accepted"
    return "its fix is yours or the installer's to apply" if any(map(is_about_it, result.remaining)) else ""


def is_due(repair: Repair) -> bool:
    """While cluster DNS itself fails, or the change is to be undone anyway, the names would tell nothing more."""
    return repair.health.serves and repair.stop != "gate"


def judge(repair: Repair, expectation: Expectation, outcome: Outcome) -> None:
    """Only a name that is known to have resolved before is the change's doing."""
    health, title = repair.health, f"{expectation.title}, asked from {expectation.host}"
    if expectation.after.obstacle:
        repair.notes.append(f"{expectation.title} was not looked up, as {expectation.after.obstacle}")
    elif outcome.result and outcome.resolves:
        repair.notes.append(f"{title}: {outcome.result.told}")
    else:
        is_new = bool(outcome.result) and expectation.title in health.resolved_before
        why = outcome.result.told if outcome.result else f"no query could be sent ({outcome.not_sent})"
        repair.failures.append(f"verification failed: {repair.halt('verification', f'{title}: {why}', is_new)}")
        health.verified = False
        health.found_wanting |= bool(outcome.result)
        kept = " The change was kept, since the name is not known to have resolved before it."
        health.verdict = health.verdict or _UNRESOLVED + kept * (repair.schedule.acts and not is_new)
