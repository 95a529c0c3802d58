"""What is wrong with one measurement, if anything."""

from typing import Literal

from ...module_utils.dns.client import SILENT
from ...module_utils.dns.sampling import SLOW_MS
from ..model.measurements import Measurement

Symptom = Literal[
    "silent",  # no query gets a reply
    "unreachable",  # the kernel says so: no route, a closed port or a rule that rejects
    "udp",  # only TCP works
    "tcp",  # only UDP works
    "pair",  # A and AAAA from one socket lose a reply, and single queries don't
    "loss",
    "slow",
    "error",  # it replies, with an error or without the address
    "wrong-answer",
]
NO_REPLY: tuple[Symptom, ...] = ("silent", "unreachable", "udp")
FROM_THE_SERVER: tuple[Symptom, ...] = ("error", "wrong-answer")

# A failure makes the node send three times as many queries again. Fewer failures than this in all are chance.
_ENOUGH = 4
_ENOUGH_CONNECTIONS = 2  # TCP repeats a lost packet by itself


def symptom_of(measured: Measurement) -> Symptom | None:
    """None too if it was not run."""
    sent, lost = measured.sent(), measured.lost()
    if not sent:
        return None
    if lost == sent:
        if measured.lost("tcp") < measured.sent("tcp"):
            return "udp"
        return "unreachable" if "unreachable" in measured.statuses() else "silent"
    harmless = (*measured.probe.good_statuses, *SILENT)
    errors = sum(count for status, count in measured.statuses().items() if status not in harmless)
    if errors >= min(_ENOUGH, sent - lost):
        return "error"
    if measured.probe.addresses and not set(measured.answers) <= set(measured.probe.addresses):
        return "wrong-answer"
    return "slow" if measured.ms >= SLOW_MS else _partial_failure(measured)


def _partial_failure(measured: Measurement) -> Symptom | None:
    if measured.lost() >= _ENOUGH:
        return "loss"
    is_udp_sound = measured.lost() <= 1
    if measured.way == "udp" and measured.lost("tcp") >= _ENOUGH_CONNECTIONS:
        return "tcp" if is_udp_sound else "loss"
    if measured.lost("pair") >= _ENOUGH and not measured.probe.only_tcp:
        return "pair" if is_udp_sound else "loss"
    return None


def succeeded(measured: Measurement) -> bool:
    return bool(measured.sent()) and symptom_of(measured) is None
