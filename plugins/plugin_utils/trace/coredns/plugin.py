"""All that is known of one CoreDNS plugin. Each is described in plugins/, and has a line in registry.py."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from ....module_utils.formats.corefile.parser import Directive
from ....module_utils.formats.corefile.routing import Block
from ...model.messages import Decision
from ...model.names import ANY
from . import words
from .arguments import Form
from .facts import ClusterFacts
from .outcomes import CommonDecision, Handler, Outcome, Step, step_of
from .problems import Problem
from .versions import Build


def _nothing(*_: object) -> tuple[()]:
    return ()


def _named_options(directive: Directive) -> list[tuple[str, Directive]]:
    return [(line.name, line) for line in words.closed_options(directive)]


@dataclass(frozen=True, eq=False)
class Plugin:
    """Releases are written as versions.py describes. Functions of a block are called only if it has the plugin."""

    name: str
    releases: str | None = ""  # of CoreDNS that have it; None if only custom builds do
    node_cache: str | None = None  # the node cache's own releases that have it; None if none does
    options: str = ""  # all of them, each with its releases; empty if they are not all known
    forms: Mapping[str, Form] = field(default_factory=dict)  # of each option's arguments, and under "" of its own
    once: str | None = None  # the releases that take at most one in a block
    sets_up: bool = False  # whether it only sets the process up, and never sees a query
    assumed: Decision | None = None  # what is assumed of one that may change a reply, but not where the query goes
    handlers: Callable[[Block, ClusterFacts], Iterable[Handler]] = _nothing
    option_lines: Callable[[Directive], Iterable[tuple[str, Directive]]] = _named_options  # to look up in `options`
    start_errors: Callable[[Block, Build], Iterable[Problem]] = _nothing  # besides those that the fields above show
    idle_lines: Callable[[Block, ClusterFacts], Iterable[Problem]] = _nothing  # those that no query reaches
    zones: Callable[[Directive, Block], tuple[str, ...]] = _nothing  # at which its behaviour changes
    example_names: Callable[[Block], Iterable[str]] = _nothing  # one for each rule that singles names out


def open_zones(directives: Iterable[Directive], zone_words: int | None = None) -> Iterator[Handler]:
    """A handler for each line on which a placeholder decides which names the plugin takes."""
    for directive in directives:
        if words.is_open(*directive.args[:zone_words]):
            step = step_of(directive, CommonDecision.OPEN_ZONES, words=(directive.name, *directive.args))
            is_secret_domain = "${" in " ".join(directive.args) and directive.name not in ("forward", "grpc")
            yield partial(_unknown, step, is_secret_domain)


def _unknown(step: Step, spares_other_names: bool, query: Outcome) -> list[Outcome]:
    """What Flux fills in there is a site's own domain, which does not hold every name."""
    return [query if spares_other_names and query.name == ANY else query.ends("unknown", step)]


def assumption(directive: Directive, decision: Decision) -> Step:
    return step_of(directive, decision, assumes=directive.name, plugin=directive.name)


def passing(directive: Directive, assumed: Decision) -> Handler:
    step = assumption(directive, assumed)
    return lambda query: [query.after(step)]
