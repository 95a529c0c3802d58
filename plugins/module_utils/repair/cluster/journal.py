"""The cluster's journal, in a ConfigMap, and its lock, in a Lease."""

from __future__ import annotations

import json
import time
from datetime import datetime, timezone

from ...kube.client import ApiError, Client
from ...kube.objects import JOURNAL, LOCK, Object, describe, dig
from .. import journal
from ..protocol import LockOwner, Stop, Terms, claim

_HOLDER = "noloop.dns/holder"


def seconds_of(timestamp: str) -> float:
    """Of a time as the API gives it, with or without a fraction."""
    whole, _, fraction = timestamp.rstrip("Z").partition(".")
    parsed = datetime.strptime(whole, "%Y-%m-%dT%H:%M:%S").replace(tzinfo=timezone.utc)
    return parsed.timestamp() + float(f"0.{fraction or 0}")


class ClusterJournal:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._stored = client.get(JOURNAL)
        text, name = dig(self._stored, "data", "journal.json") or "", describe(JOURNAL)
        self.data = journal.parse(text, f"journal.json in {name}", "that ConfigMap") if self.exists else journal.new()

    @property
    def exists(self) -> bool:
        return self._stored is not None

    def save(self) -> None:
        version = dig(self._stored, "metadata", "resourceVersion")
        data = {"journal.json": journal.dump(self.data), "unfinished": str(bool(self.data["todo"])).lower()}
        if journal.is_empty(self.data):
            if self._stored:
                self._client.delete(JOURNAL, resourceVersion=version)
            self._stored = None
        elif not self._stored:
            self._stored = self._client.create(JOURNAL, {"data": data})
        elif self._stored.get("data") != data:
            self._stored = self._client.patch(JOURNAL, {"data": data}, version)


class ClusterLock:
    def __init__(self, client: Client, terms: Terms) -> None:
        self._client, self._terms = client, terms

    def require_free(self) -> Object | None:
        """Raises Stop if another run has the cluster. Returns the Lease, if there is one."""
        lease = self._client.get(LOCK)
        renewed = dig(lease, "spec", "renewTime")
        if renewed:
            left = seconds_of(renewed) + (dig(lease, "spec", "leaseDurationSeconds") or 0) - time.time()
            claim(_holder(lease), left, self._terms, "the cluster")
        return lease

    def hold(self) -> None:
        """Take the lock, or renew it."""
        lease, holder = self.require_free(), self._terms["holder"]
        fields = {
            "metadata": {"annotations": {_HOLDER: json.dumps(holder)}},
            "spec": {
                "holderIdentity": f"{holder['controller']}/{holder['pid']}",
                "leaseDurationSeconds": self._terms["lock_seconds"],
                "renewTime": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
            },
        }
        try:
            if lease:
                self._client.patch(LOCK, fields, lease["metadata"]["resourceVersion"])
            else:
                self._client.create(LOCK, fields)
        except ApiError as error:
            if error.status == 409:
                raise Stop("another run has just taken the lock on the cluster") from None
            raise

    def release(self) -> None:
        lease = self._client.get(LOCK)
        if lease and _holder(lease) == self._terms["holder"]:
            self._client.delete(LOCK, resourceVersion=lease["metadata"]["resourceVersion"])


def _holder(lease: Object | None) -> LockOwner | None:
    try:
        holder: LockOwner = json.loads(dig(lease, "metadata", "annotations", _HOLDER))
    except (TypeError, ValueError):
        return None
    return holder
