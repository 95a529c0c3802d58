"""The plugins that ask other servers: forward, grpc, and proxy and fanout where a build has them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....module_utils.formats.corefile.words import zones_of
from ...model.messages import Decision
from ...model.names import longest_match
from ...model.routing import Forward
from . import words
from .outcomes import Attempt, Outcome, step_of
from .versions import Build


class ForwardDecision(Decision):
    ASKS = "coredns.forward-asks"
    ASKS_FIRST = "coredns.forward-asks-first"
    EXCEPTS = "coredns.forward-excepts"


def source_zone(forward: Forward) -> str:
    """Of a subnet that spans several reverse zones, only the first counts."""
    return zones_of(forward.directive.args[0])[0]


def attempt(forward: Forward, followed: bool, build: Build) -> Attempt:
    """`followed` tells whether its block has another forward after it, for whichever zone."""
    source = forward.directive
    passes_on = [word.upper() for word in words.values(source, "next")] if followed else []
    if followed and words.options(source, "next_on_nodata"):
        passes_on.append("NODATA")
    policy = (words.values(source, "policy") or ["random"])[-1]
    fails_over = frozenset(map(str.upper, words.values(source, "failover")))
    goes_round = bool(fails_over) and build.does("failover-goes-round")
    return Attempt(
        forward, policy, frozenset(passes_on) - (fails_over if goes_round else set()), fails_over, goes_round
    )


class Forwards:
    """Leaves the question without an end if no forward takes it, or if the last one that does may pass it on."""

    def __init__(self, forwards: Sequence[Forward], build: Build) -> None:
        self.build = build
        self.forwards = words.ZoneIndex(([source_zone(forward)], forward) for forward in forwards)
        self.last = {forward.directive.name: forward for forward in forwards}

    def __call__(self, query: Outcome) -> Iterator[Outcome]:
        for forward in self.forwards.holding(query.name):
            source = forward.directive
            if query.name != source_zone(forward) and (zone := longest_match(query.name, forward.excepted)):
                query = query.after(step_of(source, ForwardDecision.EXCEPTS, plugin=source.name, zone=zone))
                continue
            made = attempt(forward, forward is not self.last[source.name], self.build)
            decision = ForwardDecision.ASKS_FIRST if made.passes_on else ForwardDecision.ASKS
            replies = tuple(sorted(made.passes_on))
            step = step_of(source, decision, plugin=source.name, upstreams=source.args[1:], replies=replies)
            query = replace(query.after(step), attempts=(*query.attempts, made))
            if not made.passes_on:
                query = replace(query, end="forwarded")
                break
        yield query
