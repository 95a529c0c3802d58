"""What the controller sends with every step of a repair, and how a step ends."""

from __future__ import annotations

import time
from typing import Any, Callable, Dict, TypedDict

Outcome = Dict[str, Any]


class Holder(TypedDict):
    """One ansible-playbook process."""

    controller: str  # its host name, for people
    machine: str  # tells apart the places where `pid` has a meaning
    pid: int
    started: str


class Terms(TypedDict):
    holder: Holder
    dead: list[Holder]  # whose locks may be taken over
    lock_seconds: int
    timeout: int  # of each health gate
    settle: float  # for how long a thing must stay healthy
    reconnect: float  # how long the nodes' proxies need after an API server's restart
    since_api_restart: float | None  # the seconds since we last restarted one
    undo: str  # "" to apply; else "latest" or "all"
    keep_edits: bool  # an undo skips what others have edited, instead of refusing
    cured: list[str]
    broken_before: bool


class Stop(Exception):
    """A step can't go on. The message is for the operator, and `facts` for the controller."""

    def __init__(self, message: str, **facts: Any) -> None:
        super().__init__(message)
        self.facts = facts


def claim(found: Holder | None, seconds_left: float, terms: Terms, what: str) -> None:
    """Raises Stop if the lock is another's who may still be at work."""
    if found and found != terms["holder"] and found not in terms["dead"] and seconds_left > 0:
        raise Stop(
            f"another run (process {found['pid']} on {found['controller']}) holds the lock on {what};"
            f" if that run is dead, its lock expires in {round(seconds_left)} seconds",
            holder=found,
        )


def wait_until(fault: Callable[[], str], timeout: float, settle: float = 0) -> str:
    """Poll until `fault` has given "" for `settle` seconds on end. Returns "", or the fault when time is up."""
    deadline = time.monotonic() + timeout
    well_since = None
    pause = 0.1
    while True:
        found, now = fault(), time.monotonic()
        well_since = None if found else well_since or now
        if well_since and now - well_since >= settle:
            return ""
        if found and now >= deadline:
            return found
        time.sleep(pause)
        pause = min(pause * 1.5, 1)
