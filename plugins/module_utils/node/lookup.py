"""Look a name up as a resolver library does: each name of the search list, at each server in turn."""

from __future__ import annotations

import time
from concurrent.futures import ThreadPoolExecutor
from typing import Sequence, TypedDict

from ..dns.addresses import is_address, zone_name
from ..dns.client import SILENT, WORKING, Endpoint, ask
from ..dns.sampling import WAIT_SECONDS, OutOfTime
from ..dns.wire import question
from ..formats.resolv_conf import ResolvConf, candidates

_MOST_SERVERS = 3


class Step(TypedDict):
    server: str
    name: str
    status: str
    addresses: list[str]


class Transcript(TypedDict):
    steps: list[Step]
    result: Step  # the one that the client goes by


def look_up(name: str, types: Sequence[str], conf: ResolvConf, deadline: float) -> Transcript:
    """A failure is tried once more, if there is time. Raises OutOfTime, and ValueError if there is nothing to send."""
    first = _once(name, types, conf, deadline)
    try:
        return first if first["result"]["status"] == "answer" else _once(name, types, conf, deadline)
    except OutOfTime:
        return first


def _once(name: str, types: Sequence[str], conf: ResolvConf, deadline: float) -> Transcript:
    """One query after the other, so that no server sees a name that the client would not have sent it."""
    servers = list(filter(is_address, conf.nameservers))[:_MOST_SERVERS] or ["127.0.0.1"]
    steps: list[Step] = []
    for candidate in candidates(name, conf):
        own: list[Step] = []
        for server in servers:
            own.append(_step(server, candidate, types, deadline))
            if own[-1]["status"] in WORKING:
                break
        steps += own
        if own[-1]["status"] == "answer" or all(step["status"] in SILENT for step in own):
            return Transcript(steps=steps, result=own[-1])
    if not steps:
        raise ValueError("the name is too long")
    return Transcript(steps=steps, result={step["name"]: step for step in steps}.get(zone_name(name), steps[-1]))


def _step(server: str, name: str, types: Sequence[str], deadline: float) -> Step:
    """An address of either family will do."""
    if time.monotonic() + WAIT_SECONDS > deadline:
        raise OutOfTime
    with ThreadPoolExecutor(len(types)) as pool:
        sent = [
            pool.submit(ask, Endpoint(server, 53), question(name, kind), WAIT_SECONDS / 2, 2, "auto") for kind in types
        ]
    heard = [future.result() for future in sent]
    addresses = [address for reply in heard for address in reply.answers]
    return Step(server=server, name=name, status="answer" if addresses else heard[0].status, addresses=addresses)
