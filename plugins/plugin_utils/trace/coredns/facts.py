"""What one CoreDNS process knows besides its Corefile."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ...model.messages import Message
from .versions import Build
from .words import reverse_name

Ports = tuple[tuple[str, str], ...]  # each one's name and protocol


class Endpoint(NamedTuple):
    """A ready one."""

    hostname: str
    address: str
    pod: str = ""
    ports: Ports | None = None  # None if they are the Service's


class Members(NamedTuple):
    """The pods of a workload that gives them host names."""

    source: str
    name: str
    ordinals: range | None  # of a StatefulSet, whose pods are NAME-ORDINAL
    is_selected: bool
    fault: Message | None  # why they have no names under the Service

    def claims(self, host: str) -> bool:
        """Whether the name has the form of theirs."""
        front, _, number = host.rpartition("-")
        return host == self.name if self.ordinals is None else front == self.name and number.isdecimal()


@dataclass(frozen=True, eq=False)
class Service:
    """None stands for what wasn't read."""

    namespace: str
    name: str
    addresses: tuple[str, ...] = ()  # its cluster IPs, if they are known
    headless: bool = False
    external_name: str = ""
    external_addresses: tuple[str, ...] = ()  # its external IPs and its load balancer's
    ports: Ports | None = None
    endpoints: tuple[Endpoint, ...] | None = None
    members: tuple[Members, ...] = ()

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"


@dataclass(frozen=True, eq=False)
class ClusterFacts:
    """Answers are remembered for each instance, so make one for a server and keep it."""

    build: Build = field(default_factory=Build)
    services: Sequence[Service] = ()
    complete: bool = False  # whether no other Service and no other namespace exists
    namespaces: Sequence[str] = ()  # besides those of the Services
    files: Mapping[str, str] = field(default_factory=dict)  # the text of mounted files, by absolute path
    nodes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # each one's addresses, by its name
    unlisted: tuple[str, ...] = ()  # the resources that it watches, and may not list

    @cached_property
    def by_name(self) -> dict[tuple[str, str], Service]:
        return {(service.namespace, service.name): service for service in self.services}

    @cached_property
    def by_reverse_name(self) -> dict[str, Service]:
        return {
            reverse_name(address): service
            for service in self.services
            for address in (*service.addresses, *(endpoint.address for endpoint in service.endpoints or ()))
        }

    @cached_property
    def by_external_reverse_name(self) -> dict[str, Service]:
        return {reverse_name(address): service for service in self.services for address in service.external_addresses}

    @cached_property
    def known_namespaces(self) -> frozenset[str]:
        return frozenset(("default", *self.namespaces, *(service.namespace for service in self.services)))
