"""Kubespray's templates take a list or a mapping as it is. Given a string, they join its characters, or fail."""

from collections.abc import Mapping
from typing import Any

from ...model.cluster import Node
from ...model.errors import InvalidInput
from ...model.messages import Location, message
from ...reading.kubelet import EXTRA_ARGS
from ...reading.settings import UPSTREAMS
from .corefile import FORWARD_OPTIONS
from .hosts import FLAGS
from .workloads import PATCHES

_ZONES = ("coredns_external_zones", "nodelocaldns_external_zones")
_FLATTENED = ("nameservers", "cloud_resolver")  # one address may stand alone, except in systemd-resolved's drop-in
_WORD_LISTS = (UPSTREAMS, *_FLATTENED, "searchdomains", "old_dns_domains")
_OTHER_LISTS = (*_ZONES, FLAGS, PATCHES, "coredns_kubernetes_extra_opts", "dns_extra_tolerations")
_MAPPINGS = (FORWARD_OPTIONS, EXTRA_ARGS)


def check_shapes(node: Node) -> None:
    """Raises InvalidInput for a value that noloop.dns understands, and Kubespray would not."""
    values = node.variables.values
    for name in _WORD_LISTS:
        may_stand_alone = name in _FLATTENED and not node.manager("systemd-resolved")
        if name in values and not (may_stand_alone and len(node.variables.words(name)) == 1):
            _check_words(name, values.get(name))
    for name in _OTHER_LISTS:
        _check_list(name, values.get(name))
    for name in _MAPPINGS:
        if values.get(name) and not isinstance(values[name], Mapping):
            raise InvalidInput(
                message("kubespray.no-mapping", name=Location(name)), message("kubespray.no-mapping-fix")
            )
    for name in _ZONES:
        for index, zone in enumerate(node.variables.records(name) if name in values else ()):
            _check_list(f"{name}[{index}].zones", zone.get("zones"))
            _check_words(f"{name}[{index}].nameservers", zone.get("nameservers"))
            _check_list(f"{name}[{index}].rewrite", zone.get("rewrite"))


def _check_list(name: str, value: Any) -> None:
    if value and not isinstance(value, list):
        raise InvalidInput(message("kubespray.no-list", name=Location(name)), message("kubespray.no-list-fix"))


def _check_words(name: str, value: Any) -> None:
    _check_list(name, value)
    if any("," in str(item) for item in value or ()):
        raise InvalidInput(message("kubespray.comma-in-item", name=Location(name)), message("kubespray.no-list-fix"))
