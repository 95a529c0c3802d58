"""The releases of CoreDNS and of the node cache, and which of them an image is.

`>=A` stands for what came with release A, `<B` for what went with B, and nothing for what every release has.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from ...model.messages import Message, message

Version = tuple[int, ...]
NEWEST, NEWEST_NODE_CACHE = (1, 14, 7), (1, 26, 7)

_COREDNS_IN_NODE_CACHE = {
    "0.0.0": "1.2.6", "1.15.8": "1.6.4", "1.15.10": "1.6.7", "1.16.0": "1.7.0", "1.20.0": "1.8.3", "1.21.0": "1.7.0",
    "1.22.14": "1.10.0", "1.24.0": "1.11.3", "1.26.5": "1.12.2", "1.26.6": "1.13.1", "1.26.8": "1.13.2",
}  # fmt: skip

_STOCK_IMAGE = re.compile(
    r"(^|[/.])(coredns/coredns|(mirrored-)?coredns-coredns|hardened-coredns|eks/coredns|k8s(\.gcr)?\.io/coredns"
    r"|google[_-]containers/coredns|k8s-dns-node-cache(-\w+)?|hardened-dns-node-cache)$"
)
_STOCK_TAG = re.compile(r"(v?\d+\.\d+\.\d+(-(eksbuild\.\d+|build\d+|gke\.\d+))?|latest)?")


def _version(text: str) -> Version:
    found = re.match(r"v?(\d+)\.(\d+)\.(\d+)", text)
    return tuple(map(int, found.groups())) if found else ()


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


@dataclass(frozen=True)
class Releases:
    """From `first` up to, but without, `gone`. Either is empty if there is no such limit."""

    first: Version = ()
    gone: Version = ()

    def __contains__(self, version: Version) -> bool:
        return version >= self.first and (not self.gone or version < self.gone)


def releases(text: str) -> Releases:
    first, _, gone = text.removeprefix(">=").partition("<")
    return Releases(_version(first), _version(gone))


def table(text: str) -> dict[str, Releases]:
    """From words with their releases, such as `allow drop>=1.10.1`."""
    return {word: releases(span) for word, span in re.findall(r"(\w+)(\S*)", text)}


@dataclass(frozen=True)
class Build:
    """The program that runs. A version that is empty or unreadable counts as any release."""

    version: str = ""  # the node cache's own, for a node cache
    stock: bool = True
    node_cache: bool = False

    @property
    def title(self) -> Message:
        program = message("coredns.node-cache") if self.node_cache else "CoreDNS"
        return message("coredns.build", words=(program, dotted(self.release)))

    @cached_property
    def release(self) -> Version:
        return _version(self.version)

    @cached_property
    def coredns(self) -> Version:
        """The release of CoreDNS that it is, or that it holds."""
        if not (self.node_cache and self.release):
            return self.release
        inside = [held for first, held in _COREDNS_IN_NODE_CACHE.items() if _version(first) <= self.release]
        return _version(inside[-1])

    @property
    def is_newer_than_table(self) -> bool:
        return self.release > (NEWEST_NODE_CACHE if self.node_cache else NEWEST)

    def may(self, habit: Releases) -> bool:
        """Whether its CoreDNS may be among those releases."""
        if self.node_cache and self.is_newer_than_table and not habit.gone:
            return True
        return not self.coredns or self.coredns in habit

    def does(self, habit: Releases) -> bool:
        """Where one answer is needed, an unknown version behaves as the newest."""
        return (self.coredns or NEWEST) in habit


def build_of(image: str) -> Build:
    """What an image's name tells. A copy under a name of its own is not known to be stock."""
    folder, slash, last = image.partition("@")[0].rpartition("/")
    program, _, tag = last.partition(":")
    node_cache = "node-cache" in program
    versioned = (node_cache or "coredns" in program) and re.match(r"v?1\.", tag)
    stock = _STOCK_IMAGE.search(folder + slash + program) and _STOCK_TAG.fullmatch(tag)
    return Build(dotted(_version(tag)) if versioned else "", bool(stock), node_cache)
