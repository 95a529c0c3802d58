"""Every way in which one CoreDNS process can treat a question."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from ...model.names import ROOT
from ...model.routing import Block, Router
from . import others, view, words
from .chain import Chain
from .clients import ANYONE
from .facts import ClusterFacts
from .listeners import OPEN, Zones, listeners
from .outcomes import Outcome, Question, Step

_MAX_ALIASES = 16


def answer(router: Router, question: Question, port: int, cluster: ClusterFacts) -> tuple[Outcome, ...]:
    """There are several outcomes only if the asker's address, or the address asked, decides. Port 0 is the main one.

    It takes for granted that the process starts: `start_errors` tells if it does.
    """
    return _process(router, cluster).answer(question, port)


def assumed_plugins(router: Router) -> list[Step]:
    """What answers take for granted about plugins that we don't evaluate."""
    directives = (directive for block in router.blocks for directive in block.server.directives)
    return [Step(one.name, says, one, one.name) for one in directives if (says := others.assumption(one))]


class _Process:
    def __init__(self, router: Router, cluster: ClusterFacts) -> None:
        self._router, self._cluster, self._main_port = router, cluster, router.main_port
        self._listeners: dict[tuple[str, int, str], list[Zones]] = {}
        self._chains: dict[Block, Chain] = {}
        self._answers: dict[tuple[Question, int], tuple[Outcome, ...]] = {}

    def answer(self, question: Question, port: int) -> tuple[Outcome, ...]:
        port = port or self._main_port
        if (question, port) not in self._answers:
            self._answers[question, port] = tuple(self._received(question, port))
        return self._answers[question, port]

    def _received(self, question: Question, port: int) -> Iterator[Outcome]:
        question = question._replace(client=question.client or ANYONE)
        socket = (question.scheme, port, question.server)
        if socket not in self._listeners:
            self._listeners[socket] = listeners(self._router, self._cluster.build, *socket)
        for zones in self._listeners[socket]:
            yield from self._served(zones, question, port, ())
        if not self._listeners[socket]:
            step = Step("server", f"No server block listens on port {port} of {question.server or 'the pod'}.")
            yield Outcome(question.name, question.type, question.client, (step,), "dropped")

    def _served(self, zones: Zones, question: Question, port: int, asked: tuple[str, ...]) -> Iterator[Outcome]:
        """`asked` holds the names whose aliases led to this one."""
        asked = (*asked, question.name)
        for outcome in self._in_blocks(zones, question, port):
            if outcome.end != "alias":
                yield outcome
            elif outcome.target in asked or len(asked) > _MAX_ALIASES:
                step = outcome.steps[-1]._replace(says=f"CoreDNS looks up {outcome.target} again and again.")
                yield replace(outcome, end="servfail", steps=(*outcome.steps, step), target="")
            else:
                again = question._replace(name=outcome.target, type=outcome.type, client=outcome.client)
                for then in self._served(zones, again, port, asked):
                    yield replace(outcome, client=then.client, then=then)

    def _in_blocks(self, zones: Zones, question: Question, port: int) -> Iterator[Outcome]:
        query = Outcome(question.name, question.type, question.client)
        candidates = [(zone, block) for zone in words.parents(question.name) for block in zones.get(zone, ())]
        if OPEN in zones and all(zone == ROOT for zone, _ in candidates):
            server = zones[OPEN][0].server
            yield query.ends("unknown", server, f"We can't tell which names the block {' '.join(server.keys)} takes.")
            return
        for zone, block in candidates:
            if block not in self._chains:
                self._chains[block] = Chain(block, self._cluster)
            if self._chains[block].is_empty:
                yield query.ends("refused", block.server, f"The block for {zone} has no plugin that answers.")
                return
            chosen = query.after(block.server, f"The block {' '.join(block.server.keys)} takes the name.")
            views = block.named("view")
            if not views:
                yield from self._chains[block].run(chosen)
                return
            title = " ".join(("view", *views[0].args))
            try:
                inside, outside = view.admitted(views[0], question._replace(client=query.client), port)
            except view.Undecided:
                yield query.ends("unknown", views[0], f"We can't tell whether the {title} takes the question.")
                return
            if inside:
                yield from self._chains[block].run(replace(chosen, client=inside).after(views[0], f"The {title} fits."))
            if not outside:
                return
            query = replace(query, client=outside).after(views[0], f"The {title} doesn't fit.")
        step = Step("server", f"No server block on port {port} takes the name.")
        yield replace(query, end="refused", steps=(*query.steps, step))


_process = lru_cache(maxsize=64)(_Process)
