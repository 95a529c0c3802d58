"""The concrete edits that a finding's fix can name. Each is tried on a copy of the cluster before it is printed."""

from dataclasses import dataclass
from typing import NamedTuple

from ...module_utils.formats.corefile.parser import Directive, Server
from .messages import Message


@dataclass(frozen=True)
class SetDnsPolicy:
    workload: str  # namespace/name
    policy: str


@dataclass(frozen=True)
class PinName:
    """With hostAliases."""

    workload: str
    name: str
    address: str


@dataclass(frozen=True)
class SetKubelets:
    """On each node whose kubelet has the settings in `found`."""

    found: tuple[tuple[str, ...], str]  # clusterDNS and clusterDomain
    cluster_dns: tuple[str, ...] = ()
    domain: str = ""


@dataclass(frozen=True)
class AddZones:
    """A server block with a forward for each entry: its zones, and their upstreams."""

    servers: tuple[str, ...]  # the keys of the DNS servers
    entries: tuple[tuple[tuple[str, ...], tuple[str, ...]], ...]


@dataclass(frozen=True)
class AddLine:
    """A plugin in a server block, or an option between a plugin's braces."""

    server: str
    parent: Server | Directive
    words: tuple[str, ...]


@dataclass(frozen=True)
class ReplaceWord:
    """A word of a plugin's or an option's line."""

    server: str
    directive: Directive
    word: str
    place: int = 0  # 0 for its name, 1 for its first argument


Edit = SetDnsPolicy | PinName | SetKubelets | AddZones | AddLine | ReplaceWord


class Proposal(NamedTuple):
    """A new object for the operator to commit. The check that proposes it has traced it."""

    file: str  # in the output folder
    body: str  # as JSON


class Advice(NamedTuple):
    text: Message
    edit: Edit
