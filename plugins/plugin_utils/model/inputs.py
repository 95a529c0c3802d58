"""All that a run has gathered, before any of it is interpreted."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ...module_utils.node.snapshot import Snapshot
from .errors import InvalidInput
from .findings import Finding
from .measurements import Measurement
from .messages import Message
from .replies import Replies
from .variables import Variables

Absence = Literal["", "limit", "excluded", "failed"]


class Unread(bytes):
    """In the place of the content of a manifest that was not opened."""

    reason: Message  # to follow its path in a sentence
    fix: Message | None  # None if nothing is amiss

    def __new__(cls, reason: Message, fix: Message | None = None) -> "Unread":
        made = super().__new__(cls)
        made.reason, made.fix = reason, fix
        return made

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unread) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.reason)


@dataclass(frozen=True)
class HostInput:
    name: str
    snapshot: Snapshot | None = None
    variables: Variables = field(default_factory=Variables)
    control_plane: bool = False
    absence: Absence = ""  # why there is no snapshot
    error: str = ""
    probes: Replies = field(default_factory=Replies)  # the pipeline takes them from the measurements


@dataclass(frozen=True)
class LiveInput:
    """What the API server said."""

    objects: Sequence[Mapping[str, Any]] = ()
    error: str = ""  # why some or all of the cluster was not read
    forbidden: Sequence[str] = ()
    unfinished: bool = False  # its journal holds a step that an earlier run did not finish
    server: str = ""
    context: str = ""  # of noloop_kubeconfig

    @staticmethod
    def of(facts: Mapping[str, Any]) -> "LiveInput":
        """From what the module cluster_facts returns."""
        objects, error, forbidden = facts.get("objects", []), facts.get("error", ""), facts.get("forbidden", [])
        return LiveInput(objects, error, forbidden, bool(facts.get("unfinished")), facts.get("server", ""))

    @property
    def whole(self) -> bool:
        """Whether an object that a plan might write is missing from the cluster if it is missing here."""
        written = re.compile(r"configmap|helmchartconfig|deployment|daemonset", re.IGNORECASE)
        return not self.error and not any(written.match(request.partition(" ")[2]) for request in self.forbidden)


@dataclass(frozen=True)
class Inputs:
    hosts: Sequence[HostInput]
    variables: Variables = field(default_factory=Variables)  # of the host that speaks for the cluster
    grouped: bool = True  # the inventory has Kubespray's groups
    manifests: Sequence[tuple[str, bytes]] = ()  # path and content
    live: LiveInput | None = None  # None if there was no kubeconfig to ask with
    problems: Sequence[InvalidInput] = ()
    notices: Sequence[Finding] = ()  # found while gathering; they go into the report as they are
    measurements: Sequence[Measurement] = ()
