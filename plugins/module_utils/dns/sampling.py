"""Ask one server one question many times and in several ways, and count how it replies."""

from __future__ import annotations

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Mapping, TypedDict

from .client import WORKING, Endpoint, Heard, ask, ask_spaced
from .wire import Question

WAIT_SECONDS = 2.0  # for each reply; CoreDNS waits as long for an upstream's
SLOW_MS = 1000
_GAP_SECONDS = 0.004  # between two queries, so that a short hiccup doesn't take them all

# How many queries each way gets: at first, and again if one of those failed or was slow.
# "pair" is A and AAAA from one UDP socket.
ROUNDS: Mapping[str, tuple[Mapping[str, int], ...]] = {
    "thorough": ({"udp": 8, "pair": 4, "tcp": 1}, {"udp": 24, "pair": 12, "tcp": 4}),
    "thorough-tcp": ({"tcp": 4}, {"tcp": 8}),
    "brief": ({"udp": 1}, {"udp": 4}),
    "brief-tcp": ({"tcp": 1}, {"tcp": 4}),
}
ROUND_SECONDS = WAIT_SECONDS + _GAP_SECONDS * max(sum(sizes.values()) for own in ROUNDS.values() for sizes in own)


class OutOfTime(Exception):
    """The deadline leaves no time to wait for a reply, so silence would prove nothing."""


class Tally(TypedDict):
    """What came of the queries that were sent in one way."""

    statuses: dict[str, int]  # how often each status of the client came up
    ms: float  # the median time of those that got a reply; 0 if none did
    answers: list[str]


def sample(server: Endpoint, asked: Question, effort: str, deadline: float) -> dict[str, Tally]:
    """By way. `effort` is a key of ROUNDS, and `deadline` is on the monotonic clock. Raises OutOfTime.

    A failure is repeated even past the deadline. Else a busy node would report a dead server as not asked.
    """
    if time.monotonic() + ROUND_SECONDS > deadline:
        raise OutOfTime
    heard: list[tuple[str, Heard]] = []
    for sizes in ROUNDS[effort]:
        heard += _round(server, asked, [way for way, size in sizes.items() for _ in range(size)])
        if all(reply.status in (*WORKING, "truncated") and reply.ms < SLOW_MS for _, reply in heard):
            break
    return {way: tally([reply for own, reply in heard if own == way]) for way in ROUNDS[effort][0]}


def _round(server: Endpoint, asked: Question, ways: list[str]) -> list[tuple[str, Heard]]:
    """Each query has a socket of its own, so a Service picks a pod for each anew."""
    pair = [asked, asked._replace(type="AAAA" if asked.type == "A" else "A")]
    over_udp = [way for way in ways if way != "tcp"]
    with ThreadPoolExecutor(len(ways)) as pool:  # a thread starts only with a connection
        over_tcp = [pool.submit(ask, server, asked, WAIT_SECONDS, transport=way) for way in ways if way == "tcp"]
        batches = [pair if way == "pair" else [asked] for way in over_udp]
        heard = ask_spaced(server, batches, _GAP_SECONDS, WAIT_SECONDS)
    return [*zip(over_udp, heard), *(("tcp", future.result()) for future in over_tcp)]


def tally(heard: list[Heard]) -> Tally:
    times = sorted(reply.ms for reply in heard if reply.status not in ("timeout", "unreachable"))
    return Tally(
        statuses=dict(Counter(reply.status for reply in heard)),
        ms=round(times[len(times) // 2], 1) if times else 0,
        answers=sorted({answer for reply in heard for answer in reply.answers}),
    )
