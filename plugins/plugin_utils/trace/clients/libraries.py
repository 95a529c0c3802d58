"""Where glibc, musl and Go's resolver differ, and which of them an image has."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from ....module_utils.formats.resolv_conf import ResolvConf, candidates
from ...model.cluster import Workload
from ...model.hops import Origin
from ...model.messages import Decision
from ...model.names import zone_name
from ..paths import ANSWERED, Path


class Reply(Decision):
    """What a library gets from the server that it asks."""

    ANSWER = "libraries.answer"
    NXDOMAIN = "libraries.nxdomain"
    EMPTY = "libraries.empty"
    ALIAS = "libraries.alias"
    SERVFAIL = "libraries.servfail"
    REFUSED = "libraries.refused"
    SILENCE = "libraries.silence"


class Habit(Decision):
    """What one library does, and another wouldn't."""

    STOPS = "libraries.searches-and-stops"
    ASKS_BOTH = "libraries.asks-both"
    OTHER_TYPE = "libraries.other-type"
    NO_ROUTE = "libraries.no-route"
    ASKS_ALL = "libraries.asks-all"
    ANY_QUESTION = "libraries.any-question"
    NOT_SEARCHED = "libraries.not-searched"
    LONG_SEARCH = "libraries.long-search"


ERRORS = frozenset((Reply.SERVFAIL, Reply.REFUSED, Reply.SILENCE))


@dataclass(frozen=True)
class Rules:
    name: str
    stops_at: frozenset[Reply] = frozenset()  # the replies after which it asks for no other name
    skips_search_at: frozenset[Reply] = frozenset()  # those after which it asks only for the name as it stands
    searches_later: bool = True  # whether it searches for a name that has `ndots` dots
    knows_no_tld_query: bool = False
    longest_line: int | None = None  # it ignores a longer `search` line
    asks_all_servers: bool = False  # at once, and takes the first reply that is no error
    asks_any_family: bool = True  # whether it asks for addresses of a family that the pod lacks
    needs_both_types: bool = False  # whether NXDOMAIN or an error for one of A and AAAA voids the other's answer
    waits_for_both: bool = False  # whether an error for one of those counts only if the other has one too
    checks_question: bool = True  # whether it ignores a reply for another name

    def candidates(self, name: str, conf: ResolvConf) -> list[str]:
        """The names that it asks for, in its order."""
        if not self.knows_no_tld_query and "no-tld-query" in conf.options:
            conf = replace(conf, options=tuple(option for option in conf.options if option != "no-tld-query"))
        names = candidates(name, replace(conf, search=()) if self.ignores_search(conf) else conf)
        return names[:1] if not self.searches_later and names[:1] == [zone_name(name)] else names

    def ignores_search(self, conf: ResolvConf) -> bool:
        return self.longest_line is not None and len(" ".join(("search", *conf.search))) > self.longest_line


GLIBC = Rules(
    "glibc",
    stops_at=frozenset((Reply.ALIAS,)),
    skips_search_at=frozenset((Reply.REFUSED, Reply.SILENCE)),
    knows_no_tld_query=True,
    asks_any_family=False,
    waits_for_both=True,
)
MUSL = Rules(
    "musl",
    stops_at=ERRORS | {Reply.EMPTY, Reply.ALIAS},
    searches_later=False,
    longest_line=254,
    asks_all_servers=True,
    needs_both_types=True,
    checks_question=False,
)
GO = Rules("Go")
LIBRARIES = (GLIBC, MUSL, GO)

_SIGNS = (
    (MUSL, re.compile(r"alpine|musl")),
    (GO, re.compile(r"distroless/static|k8s\.(gcr\.)?io/(kube-|etcd|coredns|provider-os/)")),
    (GLIBC, re.compile(r"(^|[/:.-])(glibc|debian|ubuntu|centos|fedora|(rocky|alma|amazon|oracle)linux|ubi\d*|distroless"
                       r"|buster|bullseye|bookworm|trixie|bionic|focal|jammy|noble)\d*($|[/:.-])")),
)  # fmt: skip


def libraries_of(workload: Workload | None) -> tuple[Rules, ...]:
    """Those that its containers may use. The first is the one that a trace follows, unless it is told another."""
    return _in_images(workload.images) if workload else (GLIBC,)


@lru_cache(maxsize=1024)
def _in_images(images: tuple[str, ...]) -> tuple[Rules, ...]:
    shown = [next((rules for rules, sign in _SIGNS if sign.search(_without_host(image))), None) for image in images]
    return tuple(rules for rules in LIBRARIES if rules in shown or None in shown or not shown)


def _without_host(image: str) -> str:
    """A private registry's own name says nothing about an image."""
    host, slash, rest = image.partition("@")[0].partition("/")
    return rest if slash and "." in host and "k8s." not in host else host + slash + rest


def reply_of(path: Path) -> Reply:
    """A server that forwards turns silence and a loop into SERVFAIL. What isn't known counts as NXDOMAIN."""
    end = path.cause.outcome.end if path.cause.outcome else None
    if path.end in ANSWERED:
        return Reply.ANSWER
    if path.aliased and path.end in ("nxdomain", "servfail"):
        return Reply.ALIAS
    if path.end in ("nxdomain", "unknown"):
        return Reply.EMPTY if (path.end, end) == ("nxdomain", "nodata") else Reply.NXDOMAIN
    if end == "refused" or path.cause.kind == "refused":
        return Reply.REFUSED
    is_forwarded = any(send.sender and send.origin is not Origin.SERVICE for send in path.sends)
    is_silent = path.end == "timeout" and (not is_forwarded or end == "dropped" or bool(path.stray))
    return Reply.SILENCE if is_silent and not path.aliased else Reply.SERVFAIL
