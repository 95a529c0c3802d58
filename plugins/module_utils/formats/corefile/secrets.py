"""Show a Corefile's lines without its credentials. Any plugin may take one, so only what is known is shown."""

from __future__ import annotations

import re
from itertools import groupby, islice
from typing import Iterable

from .words import parse_target

HIDDEN = "(hidden)"

# Plugins and options whose arguments are never secret.
_OPEN = frozenset(
    """autopath bind cache class denial disable endpoint_pod_names errors except expire fallthrough file force_tcp
    forward health health_check hosts import k8s_external kubernetes lameduck loadbalance log loop match max_concurrent
    max_fails next pods policy prefer_udp prefetch prometheus rcode ready reload rewrite serve_stale success template
    tls_servername ttl""".split()  # noqa: SIM905
)
# Words that are shown wherever they stand. Those with a colon are the keys of RKE2's values.
_KNOWN = _OPEN | frozenset(
    """{ } . - | |- /etc/resolv.conf answer azure clouddns credentials endpoint etcd route53 secret tls tsig
    configBlock: name: parameters: plugins: port: servers: use_tcp: zone: zones:""".split()  # noqa: SIM905
)
_OPEN_KEYS = re.compile(r"\s*(- )?(port|use_tcp|zone): ")
_SERVER_KEYS = re.compile(r"\s*([\w/:-]*[.:][\w.:/-]*,?\s+)+\{\s*(#.*)?")
_MAY_BE_SECRET = re.compile(r'(?i)[#"@]|^edns0$|://[^/]+/.')  # and so may the rest of the directive
_OUR_COMMENT = re.compile(r"\s*# noloop\.dns pinned:")


def masked_diff(lines: Iterable[str]) -> list[str]:
    """The lines of a unified diff of two Corefiles, or of two sets of values for RKE2's chart."""
    rest = iter(lines)
    return [*islice(rest, 2), *(line if line.startswith("@@") else line[:1] + _masked(line[1:]) for line in rest)]


def _masked(line: str) -> str:
    words = line.split()
    if not words or _OUR_COMMENT.match(line):
        return line
    is_open = any((words[0] in _OPEN, _is_address(words[0]), _OPEN_KEYS.match(line), _SERVER_KEYS.fullmatch(line)))
    shown = []
    for word in words:
        is_open = is_open and not _MAY_BE_SECRET.search(word)
        shown.append(word if is_open or word in _KNOWN or _is_address(word) else HIDDEN)
        is_open = is_open and word not in ("{", "}")  # another directive may follow on the line
    if HIDDEN not in shown:
        return line
    return line[: line.index(words[0])] + " ".join(word for word, _ in groupby(shown))


def _is_address(word: str) -> bool:
    return parse_target(word).kind == "address"


def without_logins(text: str) -> str:
    """For a sentence that quotes a Corefile's words, of which an upstream may be `user:password@host`."""
    return re.sub(r"(?<=\s)(\w+://)?[^\s/]+@", rf"\1{HIDDEN}@", text)
