"""After an API server has been away, each node's proxy is blind for a while, and still sends queries to old pods.

Kubernetes' client library backs off for up to a minute, finds that its watch has expired, and backs off once more.
Nothing in the cluster tells when every proxy is back, so the time since the restart decides.
"""

from __future__ import annotations

import contextlib
import re
import time
from typing import Callable

from ...kube.client import ApiDown, ApiError, Client, tolerating
from ...kube.objects import SYSTEM, dig, ref
from ..protocol import Stop, Terms
from .gates import await_cluster
from .journal import seconds_of

_METRICS = ("/metrics/slis", "/metrics")  # the first is small, but older servers lack the start time there
_START = re.compile(r"^process_start_time_seconds (\d+(?:\.\d+)?(?:e\+\d+)?)$", re.MULTILINE)
_RENEW_SECONDS = 10
_RESTARTS = 3


class Proxies:
    def __init__(self, client: Client, terms: Terms, renew: Callable[[], None]) -> None:
        self._client, self._terms, self._renew = client, terms, renew
        since = terms["since_api_restart"]
        self._due = time.monotonic() + (0 if since is None else terms["reconnect"] - since)
        self._started: float | None = None
        self._waited = 0.0

    @property
    def notes(self) -> list[str]:
        note = f"waited {self._waited:.0f} seconds for the nodes' proxies to reconnect to a restarted API server"
        return [note] if self._waited else []

    def wait(self) -> None:
        """Until the latest known restart is long enough ago."""
        if not self._terms["reconnect"]:
            return
        for _ in range(_RESTARTS + 1):
            down = await_cluster(self._look, self._terms["timeout"])
            if down:
                raise ApiDown(0, down)
            if self._due <= time.monotonic():
                return
            self._sleep()
        raise Stop("the API server keeps restarting, so no serving DNS pod can be replaced safely")

    def _look(self) -> str:
        started = restart_time(self._client)
        if started and started != self._started:
            age = max(time.time() - started, 0)  # the clocks may differ
            self._started, self._due = started, max(self._due, time.monotonic() + self._terms["reconnect"] - age)
        return ""

    def _sleep(self) -> None:
        self._waited += self._due - time.monotonic()
        while (left := self._due - time.monotonic()) > 0:
            time.sleep(min(left, _RENEW_SECONDS))
            with contextlib.suppress(ApiDown):  # the next look sees a restart
                self._renew()


def restart_time(client: Client) -> float | None:
    """Of the server that answers. None if it has run since it made the cluster, or does not tell."""
    founded = None
    with tolerating(403):
        founded = dig(client.get(ref("v1", "Namespace", "", SYSTEM)), "metadata", "creationTimestamp")
    for path in _METRICS:
        with contextlib.suppress(ApiError):
            if found := _START.search(client.text(path)):
                started = float(found[1])
                is_first = founded and started <= seconds_of(founded) + 1  # the API's times have no fraction
                return None if is_first else started
    return None
