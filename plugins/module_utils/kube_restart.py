"""After an API server has been away, each node's proxy is blind for a while, and still sends queries to old pods.

Kubernetes' client library backs off for up to a minute, finds that its watch has expired, and backs off once more.
Nothing in the cluster tells when every proxy is back, so we go by the time since the restart.
"""

from __future__ import annotations

import re
import time
from typing import Callable

from .kube_client import ApiDown, ApiError, Client, dig, ref
from .kube_journal import seconds_of

_START = re.compile(r"^process_start_time_seconds (\d[\d.e+]*)$", re.MULTILINE)
_RENEW_SECONDS = 10


def seconds_since_restart(client: Client) -> float | None:
    """Of the server that answers us. None if it has run since it made the cluster, or does not tell."""
    try:
        found = _START.search(client.text("/metrics/slis"))
    except ApiDown:
        raise
    except ApiError:
        return None
    founded = dig(client.get(ref("v1", "Namespace", "", "kube-system")), "metadata", "creationTimestamp")
    if not found or float(found[1]) <= seconds_of(founded) + 1:  # the API's times have no fraction
        return None
    return max(time.time() - float(found[1]), 0)


def await_proxies(client: Client, needed: float, since_our_restart: float | None, renew: Callable[[], None]) -> int:
    """Wait until the latest known restart is `needed` seconds old. Returns how long that took."""
    ages = [age for age in (since_our_restart, seconds_since_restart(client)) if age is not None]
    due = max(needed - min(ages, default=needed), 0)
    deadline = time.monotonic() + due
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(left, _RENEW_SECONDS))
        renew()
    return round(due)
