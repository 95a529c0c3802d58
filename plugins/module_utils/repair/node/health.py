"""Restart the unit that runs the kubelet, and tell whether it and the static pods are well."""

from __future__ import annotations

import contextlib
import os
import posixpath
import subprocess
from typing import NamedTuple
from urllib.parse import urlsplit

from ...waiting import wait_until
from ..journal import PodRestart, Restart
from ..protocol import Cause, Stop, Terms

API_SERVER = "kube-apiserver"
API_SERVICES = ("rke2-server", "k3s")  # units whose restart takes the node's API server with it
_KUBELET_HEALTH = "http://127.0.0.1:10248/healthz"
_CRASHES = 3
_MAKE_THE_API = (API_SERVER, "etcd")
_NOTICE_SECONDS = 30  # a kubelet looks at its manifests at least every 20


class Unit(NamedTuple):
    state: str
    substate: str
    invocation: str


def unit(service: str) -> Unit:
    lines = systemctl("show", "--property=ActiveState,SubState,InvocationID", "--", service).splitlines()
    values = dict(line.partition("=")[::2] for line in lines)
    return Unit(values.get("ActiveState", ""), values.get("SubState", ""), values.get("InvocationID") or "none")


def systemctl(*arguments: str) -> str:
    try:
        done = subprocess.run(
            ["systemctl", *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=90, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Stop(f"systemctl {arguments[0]} could not be run: {error}") from None
    if done.returncode:
        raise Stop(f"systemctl {' '.join(arguments)} failed: {done.stderr.strip()}")
    return done.stdout


def due_restart(service: str) -> Restart:
    urls = [_KUBELET_HEALTH, *([_api_url() or "https://127.0.0.1:6443/readyz"] if service in API_SERVICES else [])]
    healthy = unit(service).state == "active"
    return Restart(service=service, since="", was_healthy=healthy, probes=[url for url in urls if _answers(url)])


def will_restart(due: Restart) -> bool:
    """False for a unit that was stopped or had failed by itself, or that systemd is about to start anyway."""
    now = unit(due["service"])
    if now.state in ("inactive", "deactivating"):
        return False
    return due["was_healthy"] or now.state == "active" or now.substate == "start"


def restart(due: Restart, terms: Terms) -> list[str]:
    """Restart the unit unless that has happened, and wait until it is well. Returns notes."""
    service, now = due["service"], unit(due["service"])
    if not will_restart(due):
        return [f"{service} is not running, and was not started; it reads the new setting when it starts"]
    if now.state == "failed":
        systemctl("reset-failed", "--", service)
    if now.invocation == due["since"] or now.state == "failed":
        systemctl("restart", "--no-block", "--", service)
    invocations = {due["since"]}

    def fault() -> str:
        state, substate, invocation = unit(service)
        is_new = invocation not in invocations
        invocations.add(invocation)
        if len(invocations) > _CRASHES + 1:
            raise Stop("keeps crashing")
        if invocation == due["since"]:
            return "has not restarted"
        if state != "active" or is_new:
            return f"is {state} ({substate})"
        return next((f"does not answer at {url}" for url in due["probes"] if not _answers(url)), "")

    try:
        found = wait_until(fault, terms["timeout"], terms["settle"])
    except Stop as stop:
        found = str(stop)
    return _verdict(found and f"after its restart, {service} {found}; see journalctl -u {service}", due["was_healthy"])


def program_of(manifest: str) -> str:
    return posixpath.splitext(posixpath.basename(manifest))[0]


def due_pod_restart(program: str) -> PodRestart:
    processes = list(_processes(program))
    healthy = api_server_is_ready() if program == API_SERVER else bool(processes)
    return PodRestart(program=program, processes=processes, was_healthy=healthy)


def may_need_restart(program: str) -> bool:
    """Whether `await_pod` may restart the kubelet."""
    return program in _MAKE_THE_API and not due_pod_restart(program)["was_healthy"]


def await_pod(due: PodRestart, service: str, terms: Terms) -> list[str]:
    """Wait until the kubelet has replaced the static pod. Returns notes."""
    program, seen = due["program"], set(due["processes"])
    if not due["was_healthy"] and not program.startswith("kube-") and program not in _MAKE_THE_API:
        return []  # its process may have any name

    def fault() -> str:
        running = set(_processes(program))
        is_new = not running <= seen
        seen.update(running)
        if running & set(due["processes"]):
            return "still runs with the old one"
        if not running or is_new:
            return "does not stay up"
        return "is not ready" if program == API_SERVER and not api_server_is_ready() else ""

    notes = []
    # A kubelet that has not reached an API server since it started never finishes with the old pod, and so never
    # starts the new one. After a restart it knows only the new manifest.
    if program in _MAKE_THE_API and not due["was_healthy"]:
        if not wait_until(fault, min(terms["timeout"], _NOTICE_SECONDS), terms["settle"]):
            return []
        systemctl("restart", "--no-block", "--", service)
        notes.append(f"{service} was restarted, since it did not bring up {program} from the new manifest")
    found = wait_until(fault, terms["timeout"], terms["settle"])
    return notes + _verdict(found and f"with its new manifest, {program} {found}", due["was_healthy"])


def api_server_is_ready() -> bool:
    url = _api_url()
    return bool(url) and _answers(url)


def _verdict(fault: str, was_healthy: bool) -> list[str]:
    """What was broken before may need the rest of the fix, so it must not hold that up."""
    if fault and was_healthy:
        raise Stop(fault, Cause(gate=True))
    return [f"{fault} (it was not healthy before either)"] if fault else []


def _api_url() -> str:
    for words in _processes(API_SERVER).values():
        flags = dict(word.partition("=")[::2] for word in words)
        address = flags.get("--bind-address", "0.0.0.0")
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        return f"https://{f'[{address}]' if ':' in address else address}:{flags.get('--secure-port') or 6443}/readyz"
    return ""


def _answers(url: str) -> bool:
    """It sends no credentials, so the certificate does not matter, and a demand for them counts as an answer.

    Only the status matters, and loading http.client would take much of a step's time.
    """
    import socket

    parts = urlsplit(url)
    with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
        connection = stack.enter_context(socket.create_connection((parts.hostname, parts.port or 0), timeout=5))
        if parts.scheme == "https":
            import ssl

            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            connection = stack.enter_context(context.wrap_socket(connection, server_hostname=parts.hostname))
        connection.sendall(f"GET {parts.path} HTTP/1.1\r\nHost: {parts.netloc}\r\nConnection: close\r\n\r\n".encode())
        return stack.enter_context(connection.makefile("rb")).readline(200).split()[1:2] in ([b"200"], [b"401"])
    return False


def _processes(program: str) -> dict[str, list[str]]:
    """The command line of each process of the program in the node's own network, by "pid:start time"."""
    found = {}
    network = os.readlink("/proc/self/ns/net")
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):  # it has ended meanwhile
            words = _of_process(pid, "cmdline").split("\0")
            if posixpath.basename(words[0]) == program and os.readlink(f"/proc/{pid}/ns/net") == network:
                found[f"{pid}:{_of_process(pid, 'stat').rpartition(')')[2].split()[19]}"] = words
    return found


def _of_process(pid: str, name: str) -> str:
    with open(f"/proc/{pid}/{name}", "rb") as file:
        return file.read().decode("utf-8", "replace")
