"""Taints and tolerations, as the scheduler matches them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ...module_utils.kube import idle
from .documents import records_at, text_at

UNINITIALIZED = idle.UNINITIALIZED
_DOWN = ("node.kubernetes.io/unreachable", "node.kubernetes.io/not-ready")


class Taint(NamedTuple):
    key: str
    value: str = ""
    effect: str = "NoSchedule"


class Toleration(NamedTuple):
    key: str
    value: str | None = None  # None for any
    effect: str = ""

    def covers(self, taint: Taint) -> bool:
        keys = (taint.key, "") if self.value is None else (taint.key,)
        return self.key in keys and self.value in (None, taint.value) and self.effect in ("", taint.effect)


CONTROL_PLANE = Toleration("node-role.kubernetes.io/control-plane", effect="NoSchedule")
STOCK_COREDNS = (CONTROL_PLANE, Toleration("CriticalAddonsOnly"))  # Kubespray gives it only the first


def taints_of(node: Mapping[str, Any]) -> list[Taint]:
    """Those that keep pods away."""
    taints = (
        Taint(text_at(taint, "key"), _value(taint), text_at(taint, "effect") or "NoSchedule")
        for taint in records_at(node, "spec", "taints")
    )
    return [taint for taint in taints if taint.effect != "PreferNoSchedule"]


def tolerations_in(records: Iterable[Mapping[str, Any]]) -> tuple[Toleration, ...]:
    return tuple(
        Toleration(
            text_at(record, "key"),
            None if text_at(record, "operator") == "Exists" else _value(record),
            text_at(record, "effect"),
        )
        for record in records
    )


def tolerates(tolerations: Iterable[Toleration], taint: Taint) -> bool:
    return any(toleration.covers(taint) for toleration in tolerations)


def can_run(tolerations: Sequence[Toleration], taints: Iterable[Taint]) -> bool:
    """Whether a node with these taints would start the pod. One that is down starts none, tolerated or not."""
    return all(taint.key not in _DOWN and tolerates(tolerations, taint) for taint in taints)


def tolerates_uninitialized(records: Iterable[Mapping[str, Any]]) -> bool:
    return tolerates(tolerations_in(records), Taint(UNINITIALIZED, "true"))


def _value(record: Mapping[str, Any]) -> str:
    """YAML reads an unquoted `true` as a boolean."""
    text = text_at(record, "value")
    return text.lower() if isinstance(record.get("value"), bool) else text
