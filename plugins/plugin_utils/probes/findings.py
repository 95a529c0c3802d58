"""probe-failed: one finding for each cause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from ..model.findings import Finding
from ..model.measurements import Measurement, Server
from ..model.messages import Message, Value, message
from .diagnosis import Cause
from .symptoms import symptom_of

CODE = "probe-failed"
_WAYS = {"tcp": "tcp", "pair": "pair"}  # the way that shows a symptom, where that is not the sender's usual one


def finding(cause: Cause) -> Finding:
    values = values_of(cause)
    has_own_fix = cause.kind in ("server", "route") and cause.symptom in ("tcp", "udp", "pair", "loss", "slow", "error")
    has_own_fix |= cause.kind == "kube-proxy" and cause.symptom == "pair"
    fix = f"probes.{cause.kind if cause.kind == 'kube-proxy' else 'server'}-{cause.symptom}-fix"
    if cause.kind == "name" and all(failure.probe.sender.kind == "tunnel" for failure in cause.failures):
        fix, has_own_fix = "probes.tunnel-fix", True
    return Finding(
        CODE,
        message(f"probes.{cause.kind}", **values),
        message(fix if has_own_fix else f"probes.{cause.kind}-fix", **values),
        hosts=tuple(cause.nodes),
        severity="warning" if cause.kind == "closed-site" or cause.is_spare else "error",
        moments=("now",),
        subject=_subject(cause),
        evidence="probed",
    )


def values_of(cause: Cause) -> dict[str, Value | Iterable[Value]]:
    """All that a text about it may name."""
    return {
        "servers": [described(server) for server in cause.servers],
        "nodes": cause.nodes,
        "names": cause.names,
        "symptom": _symptom(cause),
        "senders": [
            message(f"probes.from-{kind}") for kind in sorted({failure.probe.sender.kind for failure in cause.failures})
        ],
        "suspects": _suspects(cause),
    }


def described(server: Server) -> Message:
    return message(f"probes.at-{server.hop}", address=server.endpoint, pod=server.pod, node=server.node)


def _subject(cause: Cause) -> tuple[str, ...]:
    """Pods come and go, so only servers outside the cluster count. A firewall may drop and reject by turns."""
    servers = [server.endpoint for server in cause.servers if cause.hop == "upstream"]
    names = cause.names if cause.kind in ("name", "search-domain") else []
    return (cause.kind, cause.hop, "silent" if cause.symptom == "unreachable" else cause.symptom, *servers, *names)


def _symptom(cause: Cause) -> Message:
    showing = [failure for failure in cause.failures if symptom_of(failure) == cause.symptom]
    way, example = _WAYS.get(cause.symptom, ""), showing[0]
    return message(
        f"probes.{cause.symptom}",
        name=example.probe.name,
        lost=sum(failure.lost(way) for failure in showing),
        sent=sum(failure.sent(way) for failure in showing),
        ms=round(example.ms),
        reply=_error(example),
        answers=example.answers,
        addresses=example.probe.addresses,
    )


def _error(measured: Measurement) -> Message:
    errors = Counter(measured.statuses())
    for status in measured.probe.good_statuses:
        del errors[status]
    return message(f"probes.status-{errors.most_common(1)[0][0] if errors else measured.status}")


def _suspects(cause: Cause) -> Message:
    """The nodes at one end of every link that fails."""
    ends = [{failure.probe.sender.node, failure.probe.server.node} for failure in cause.failures]
    common = sorted(set.intersection(*ends) - {""})
    return message("probes.suspects", nodes=common) if common else message("probes.no-suspects")
