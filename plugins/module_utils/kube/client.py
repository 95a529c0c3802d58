"""A small client for the Kubernetes API."""

from __future__ import annotations

import copy
import gzip
import http.client
import json
import socket
import ssl
import time
import zlib
from contextlib import contextmanager
from typing import Iterator
from urllib.parse import quote, urlencode

from . import config
from .connection import Connection, HandshakeCut
from .objects import Object, Ref, dig, ref, resource

FIELD_MANAGER = "noloop-dns"
_REPLY_SECONDS = 60  # for a whole reply. The API server gives up on a request after the same time
_KUBELET_SECONDS = 5  # for one page of a kubelet
_KUBELETS_SECONDS = 20  # for all of them
_PAGE = 500
_RETRIES = 5  # of one request
_PATIENCE_SECONDS = 60  # all that one client waits between tries
_NO_ANSWER = (OSError, EOFError, zlib.error, http.client.HTTPException)


class ApiError(Exception):
    """The server refused a request. `status` is HTTP's."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class ApiDown(ApiError):
    """The server gave no answer, or says that it can't serve now."""


@contextmanager
def tolerating(*statuses: int) -> Iterator[None]:
    """Go on after the block if the server refuses with one of these."""
    try:
        yield
    except ApiError as error:
        if error.status not in statuses:
            raise


class Client:
    def __init__(self, kubeconfig: str, retry_reads: bool = False, context: str = "") -> None:
        """Raises KubeconfigError. Sends nothing yet. A caller that polls has no use for `retry_reads`."""
        self._retry_reads = retry_reads
        self._patience: float = _PATIENCE_SECONDS
        self._kubelet_patience: float = _KUBELETS_SECONDS
        self._access = config.read(kubeconfig, context)
        self._connection = Connection(self._access)
        self.server = f"https://{self._access.server.netloc.rpartition('@')[2]}"

    def version(self) -> str:
        return str(self._request("GET", "/version").get("gitVersion", ""))

    def require_ready(self) -> None:
        """Raises ApiDown until the server has started in full; before that, it may deny rights that the user has."""
        with tolerating(401, 403):
            self.text("/readyz")

    def document(self, path: str) -> Object:
        """A page of JSON that is not an object, such as the list of API groups."""
        return self._request("GET", path)

    def text(self, path: str) -> str:
        """A page that is not an object, such as the server's metrics."""
        return str(self._request("GET", path, plain=True)["text"])

    def from_kubelet(self, target: Ref, page: str, patient: bool = False) -> str:
        """A page that the API server relays. It is asked for once and briefly, since a dead kubelet is common.

        All such requests share a time limit. With `patient`, one that succeeds uses none of it.
        """
        if self._kubelet_patience <= 0:
            raise ApiDown(0, "the kubelets have taken too long to answer")
        brief, started = copy.copy(self), time.monotonic()
        brief._connection, status = Connection(self._access), 0
        try:
            status, content, _ = brief._exchange("GET", f"{_path(target)}/{page}", None, _KUBELET_SECONDS)
        except _NO_ANSWER:
            raise ApiDown(0, "the kubelet does not answer") from None
        finally:
            brief._connection.close()
            self._kubelet_patience -= 0 if patient and status == 200 else time.monotonic() - started
        if status != 200:
            raise ApiError(status, f"the API server got no page from the kubelet (HTTP {status})")
        return content.decode("utf-8", "replace")

    def get(self, target: Ref) -> Object | None:
        with tolerating(404):
            return self._request("GET", _path(target))
        return None

    def each(self, target: Ref, labels: str = "", fields: str = "") -> Iterator[Object]:
        """All objects of a kind, read a page at a time. Each comes once, also if the list has to start again."""
        first = {"limit": str(_PAGE), "labelSelector": labels, "fieldSelector": fields}
        query, restarts, seen = first, 0, set()
        while True:
            try:
                page = self._request("GET", f"{_path(target)}?{urlencode(query)}")
            except ApiError as error:
                if error.status != 410 or restarts == _RETRIES:  # 410: the earlier pages' version has been compacted
                    raise
                query, restarts = {**first, "limit": "0"}, restarts + 1  # a single page can't expire
                continue
            for item in page.get("items") or []:
                key = (dig(item, "metadata", "namespace"), dig(item, "metadata", "name"))
                if not (restarts and key in seen):
                    seen.add(key)
                    yield {**item, "apiVersion": target["api_version"], "kind": target["kind"]}
            query = {**query, "continue": dig(page, "metadata", "continue")}
            if not query["continue"]:
                return

    def create(self, target: Ref, fields: Object, dry_run: bool = False) -> Object:
        metadata = {**fields.get("metadata", {}), "name": target["name"]}
        body = {**fields, "apiVersion": target["api_version"], "kind": target["kind"], "metadata": metadata}
        return self._request("POST", _path({**target, "name": ""}) + _writing(dry_run), body)

    def patch(self, target: Ref, fields: Object, resource_version: str, dry_run: bool = False) -> Object:
        """A JSON merge patch, refused with status 409 if the object is no longer at that version."""
        body = {**fields, "metadata": {**fields.get("metadata", {}), "resourceVersion": resource_version}}
        return self._request("PATCH", _path(target) + _writing(dry_run), body)

    def delete(self, target: Ref, **preconditions: str) -> None:
        """Give `uid` or `resourceVersion`. An object that is gone already is no error."""
        with tolerating(404):
            options = {"preconditions": preconditions, "propagationPolicy": "Background"}  # a Job would leave its pods
            self._request("DELETE", _path(target), options)

    def evict(self, pod: Ref, uid: str, dry_run: bool = False) -> None:
        """Delete a pod if its disruption budget allows that now. Raises ApiDown if it doesn't."""
        options = {"preconditions": {"uid": uid}, "dryRun": ["All"] if dry_run else []}
        metadata = {"name": pod["name"], "namespace": pod["namespace"]}
        body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": metadata, "deleteOptions": options}
        with tolerating(404):
            self._request("POST", f"{_path(pod)}/eviction{_writing(dry_run)}", body)

    def may(self, verb: str, target: Ref, subresource: str = "") -> bool:
        attributes = {
            "verb": verb,
            "group": target["api_version"].rpartition("/")[0],
            "resource": resource(target),
            "subresource": subresource,
            "namespace": target["namespace"],
            "name": "" if verb == "create" else target["name"],
        }
        review = ref("authorization.k8s.io/v1", "SelfSubjectAccessReview")
        return bool(dig(self.create(review, {"spec": {"resourceAttributes": attributes}}), "status", "allowed"))

    def _request(self, method: str, path: str, body: Object | None = None, plain: bool = False) -> Object:
        try:
            status, content = self._persist(method, path, body)
        except ssl.SSLCertVerificationError as error:
            self._connection.close()
            raise ApiError(0, f"the certificate of {self.server} is not trusted ({error.verify_message})") from None
        except _NO_ANSWER as error:
            self._connection.close()
            reason = "timed out" if isinstance(error, socket.timeout) else getattr(error, "strerror", None) or error
            raise ApiDown(0, f"the API server {self.server} does not answer ({reason})") from None
        if plain and status in (200, 500):
            if status == 500:
                raise ApiDown(status, f"the API server {self.server} is not ready")
            return {"text": content.decode("utf-8", "replace")}
        try:
            reply = dict(json.loads(content))
        except (ValueError, TypeError):
            if status == 404 and "." in path.partition("/apis/")[2].partition("/")[0]:
                raise ApiError(404, f"the API server {self.server} does not serve that API group") from None
            if status == 429:
                raise ApiDown(status, f"the API server {self.server} says: too many requests") from None
            # As from a gateway: a stranger's 404 or 403 says nothing about an object, or about the user's rights.
            raise ApiDown(502, f"{self.server} does not answer as an API server (HTTP {status})") from None
        if status < 300:
            return reply
        message = f"the API server {self.server} says: {reply.get('message') or f'HTTP {status}'}"
        raise (ApiDown if status == 429 or status >= 500 else ApiError)(status, message)

    def _persist(self, method: str, path: str, body: Object | None) -> tuple[int, bytes]:
        """After a 429 or a cut handshake nothing was done. After any other failure, a write may have taken effect."""
        may_repeat, tries = self._retry_reads and method == "GET", 0
        while True:
            try:
                status, content, retry_after = self._exchange(method, path, body, _REPLY_SECONDS)
            except HandshakeCut:
                if not self._waited(tries, ""):
                    raise
            except (ConnectionResetError, BrokenPipeError, ssl.SSLEOFError, http.client.IncompleteRead):
                if not (may_repeat and self._waited(tries, "")):
                    raise
            else:
                is_passing = status == 429 or (may_repeat and status in (500, 502, 503, 504))
                if not (is_passing and self._waited(tries, retry_after)):
                    return status, content
            self._connection.close()
            tries += 1

    def _waited(self, tries: int, retry_after: str) -> bool:
        """False, at once, if the wait would pass the limits. Kubernetes gives Retry-After in seconds."""
        seconds = float(retry_after) if retry_after.isdecimal() else 0.1 * 2**tries
        if tries >= _RETRIES or seconds > self._patience:
            return False
        self._patience -= seconds
        time.sleep(seconds)
        return True

    def _exchange(self, method: str, path: str, body: Object | None, seconds: float) -> tuple[int, bytes, str]:
        headers = {"Accept": "application/json", "Accept-Encoding": "gzip", "User-Agent": FIELD_MANAGER}
        if body is not None:
            headers["Content-Type"] = "application/merge-patch+json" if method == "PATCH" else "application/json"
        if self._access.token:
            headers["Authorization"] = f"Bearer {self._access.token}"
        if method != "GET":
            self._connection.close()  # a write can't be sent again if an idle connection turns out to be dead
        payload = None if body is None else json.dumps(body).encode()
        with self._connection.deadline(seconds):
            response = self._send(method, self._access.server.path.rstrip("/") + path, payload, headers)
            content = response.read()
        content = gzip.decompress(content) if response.getheader("Content-Encoding") else content
        return response.status, content, response.getheader("Retry-After", "").strip()

    def _send(self, method: str, url: str, payload: bytes | None, headers: dict[str, str]) -> http.client.HTTPResponse:
        was_idle = self._connection.sock is not None
        try:
            self._connection.request(method, url, payload, headers)
            return self._connection.getresponse()
        except (OSError, http.client.HTTPException):
            if not was_idle or self._connection.is_overdue:
                raise
            self._connection.close()
            return self._send(method, url, payload, headers)


def _path(target: Ref) -> str:
    parts = ["apis" if "/" in target["api_version"] else "api", *target["api_version"].split("/")]
    parts += ["namespaces", target["namespace"]] if target["namespace"] else []
    parts += [resource(target), target["name"]]
    return "".join(f"/{quote(part, safe='')}" for part in parts if part)


def _writing(dry_run: bool) -> str:
    return f"?fieldManager={FIELD_MANAGER}" + ("&dryRun=All" if dry_run else "")
