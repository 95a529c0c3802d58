"""Ask DNS pods through `kubectl port-forward`, which carries only TCP.

A tunnel that breaks looks like a server that fails. So a pod's silence counts only between two of its replies.
"""

import os
import re
import select
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import IO, cast

from ....module_utils.dns.client import SILENT, WORKING, Endpoint, Heard, ask, endpoint
from ....module_utils.dns.sampling import tally
from ....module_utils.dns.wire import question
from ....module_utils.node.sending import Measured, Order, Query, Result, Results

_AT_ONCE = 16
_FLEET_SECONDS = 5  # in which tunnels are opened; then a pod that waits for its turn has waited for silent ones
_OPEN_SECONDS = 10
_REPLY_SECONDS = 3  # for a name that the pod answers itself
_FORWARDED_SECONDS = 6  # CoreDNS gives up on its upstreams after 5. Hanging up before that can end the tunnel
_REPEATS = 4
_LISTENING = re.compile(rb"Forwarding from 127\.0\.0\.1:(\d+) ")
_BROKEN = ("unreachable", "malformed")  # kubectl takes every connection, and closes it if it can't pass it on
# The shell ends kubectl when its input closes, so also if this process is killed.
_WATCHED = '"$@" & exec >&- 2>&-; read -r _; kill -9 $!'


class _NoTunnel(Exception):
    """The text is a key in report/messages/not_run.yml. What kubectl prints may hold a credential plugin's output."""


def send(kubeconfig: str, context: str, orders: list[Order]) -> Measured:
    """Each order is for one pod. Its first query must be one that the pod answers itself."""
    started, kubectl = time.monotonic(), shutil.which("kubectl")
    last_start = started + _FLEET_SECONDS * (1 + len(orders) / _AT_ONCE / 4)

    def fulfil(order: Order) -> Results:
        try:
            if kubectl is None or time.monotonic() > last_start:
                raise _NoTunnel("deadline" if kubectl else "no-kubectl")
            command = [kubectl, f"--kubeconfig={kubeconfig}", *([f"--context={context}"] if context else [])]
            with _tunnel(command, order["pods"][0], endpoint(order["queries"][0]["server"]).port) as entrance:
                return Results(pod="", results=_through(entrance, order["queries"]))
        except _NoTunnel as why:
            return Results(pod="", results=[Result(not_run=str(why)) for _ in order["queries"]])

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return Measured(orders=list(pool.map(fulfil, orders)), seconds=time.monotonic() - started)


@contextmanager
def _tunnel(kubectl: Sequence[str], pod: str, port: int) -> Iterator[Endpoint]:
    namespace, _, name = pod.partition("/")
    command = [*kubectl, f"--namespace={namespace}", "port-forward", "--address=127.0.0.1", f"pod/{name}", f":{port}"]
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHED, "sh", *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        output = cast(IO[bytes], process.stdout)
        printed, deadline = b"", time.monotonic() + _OPEN_SECONDS
        while not (listening := _LISTENING.search(printed)):
            is_ready = select.select([output], [], [], max(0, deadline - time.monotonic()))[0]
            more = os.read(output.fileno(), 4096) if is_ready and time.monotonic() < deadline else b""
            if not more:
                raise _NoTunnel("no-forward-right" if b"forbidden" in printed.lower() else "no-tunnel")
            printed += more
        yield Endpoint("127.0.0.1", int(listening[1]))


def _through(entrance: Endpoint, queries: list[Query]) -> list[Result]:
    def once(query: Query, seconds: float = _FORWARDED_SECONDS) -> Heard:
        return ask(entrance, question(query["name"], query["types"][0]), seconds, transport="tcp")

    def is_open() -> bool:
        return once(queries[0], _REPLY_SECONDS).status not in (*SILENT, *_BROKEN)

    def repeated(query: Query) -> list[Heard]:
        try:
            first = once(query)
        except ValueError:
            return []
        with ThreadPoolExecutor(_REPEATS) as repeats:
            return [first, *repeats.map(once, [] if first.status in WORKING else [query] * _REPEATS)]

    if not is_open():
        raise _NoTunnel("no-tunnel")
    with ThreadPoolExecutor(len(queries)) as pool:
        heard = list(pool.map(repeated, queries))
    lost = (
        _BROKEN
        if not any(reply.status in SILENT for own in heard for reply in own) or is_open()
        else (*SILENT, *_BROKEN)
    )
    return [_result(own, lost) for own in heard]


def _result(heard: list[Heard], tunnels_own: Sequence[str]) -> Result:
    """The time of a reply is mostly the tunnel's, so it is left out."""
    if counted := [reply._replace(ms=0) for reply in heard if reply.status not in tunnels_own]:
        return Result(tallies={"tcp": tally(counted)})
    return Result(not_run="no-tunnel" if heard else "bad-name")
