"""The secondary node cache: another pod on the first one's address, with its own key of the same ConfigMap.

Either may get a query, so a state in which it stands for the first one is checked too.
"""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from ...model.cluster import DnsServer, State
from ...model.messages import message

KEY = "Corefile-second"
SWITCH = "enable_nodelocaldns_secondary"


def planned_text(cache: DnsServer, text: str) -> str:
    """Its Corefile as it was read, with each change that makes `text` of the first one's. "" if it has none."""
    if not cache.config_map or cache.program != "node-cache":
        return ""
    second = cache.config_map.data(KEY).splitlines(keepends=True)
    old, new = (_as_second(first, second) for first in (cache.config_map.data("Corefile"), text))
    twins = SequenceMatcher(None, [*map(_gist, old)], [*map(_gist, second)], autojunk=False).get_matching_blocks()
    places = {start + step: other + step for start, other, size in twins for step in range(size)}
    places[len(old)] = len(second)
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if second else []
    for verb, first, end, new_first, new_end in reversed(changes):
        at = places.get(first)
        if (
            verb != "equal"
            and at is not None
            and all(places.get(line) == at + line - first for line in range(first, end))
        ):
            second[at : at + end - first] = new[new_first:new_end]
    return "".join(second)


def _as_second(text: str, second: list[str]) -> list[str]:
    """The first one's lines, with the port for the second's metrics, and without the zones' rewrites."""
    metrics = next((line for line in second if _gist(line) == ("prometheus",)), "")
    lines = (metrics if metrics and _gist(line) == ("prometheus",) else line for line in text.splitlines(keepends=True))
    return [line for line in lines if _gist(line)[:1] != ("rewrite",) or line in second]


def states(state: State, rendered: str) -> Iterator[State]:
    """None where it does as the first one. `rendered` serves where the Corefiles were not read."""
    for cache in (server for server in state.servers if server.program == "node-cache"):
        text = planned_text(cache, cache.text) if cache.config_map else rendered
        if text and [*map(_gist, text.splitlines())] != [*map(_gist, cache.text.splitlines())]:
            second = replace(
                cache, text=text, source=message("kubespray.secondary", source=cache.source, key=KEY), editable=False
            )
            yield replace(state, servers=tuple(second if server is cache else server for server in state.servers))


def _gist(line: str) -> tuple[str, ...]:
    words = tuple(line.split())
    return words[:1] if words[:1] in (("prometheus",), ("health",)) else words
