"""Send the queries that the controller ordered, from the networks of this node's pods, under one deadline.

Nothing is created, and nothing runs in a container: only threads of this process enter a pod's network namespace.
"""

from __future__ import annotations

import resource
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Callable, TypedDict

from ..dns.client import SILENT, ask, endpoint
from ..dns.sampling import OutOfTime, Tally, sample
from ..dns.wire import question
from ..formats.resolv_conf import parse
from . import machine, running_pods
from .lookup import Transcript, look_up
from .running_pods import Pod

SECONDS = 6.0  # to choose a pod, and for two rounds of queries
CHOICE_SECONDS = 1.0


class Query(TypedDict):
    server: str  # "address" or "address:port"; "" for a lookup by the sender's resolv.conf
    name: str
    types: list[str]  # only a lookup has more than one
    effort: str  # a key of sampling.ROUNDS; "" for a lookup


class Order(TypedDict):
    """The queries of one sender."""

    pods: list[str]  # the keys of the pods that could send them, best first; none for the node's own network
    resolv_conf: str  # for lookups from the node's own network
    queries: list[Query]


class Result(TypedDict, total=False):
    """It has one of these keys."""

    tallies: dict[str, Tally]
    lookup: Transcript
    not_run: str  # "pod-gone", "denied", "deadline", "bad-name" or "shortage"


class Results(TypedDict):
    pod: str  # the one that sent them, or ""
    results: list[Result]  # one for each query


class Measured(TypedDict):
    orders: list[Results]
    seconds: float


def run(orders: list[Order], seconds: float = SECONDS) -> Measured:
    started = time.monotonic()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    running = running_pods.find(machine.processes() or []) if any(order["pods"] for order in orders) else []
    pods, deadline = {pod.key: pod for pod in running}, time.monotonic() + seconds
    with ThreadPoolExecutor(len(orders) or 1) as pool:
        results = list(pool.map(lambda order: _fulfil(order, pods, deadline), orders))
    return Measured(orders=results, seconds=round(time.monotonic() - started, 3))


def _fulfil(order: Order, running: dict[str, Pod], deadline: float) -> Results:
    queries, pods = order["queries"], [running[key] for key in order["pods"] if key in running]
    if order["pods"] and not pods:
        return Results(pod="", results=[Result(not_run="pod-gone") for _ in queries])
    pod = _chosen(pods, queries[0]) if pods else None
    conf = pod.conf if pod else parse(order["resolv_conf"])

    def send(query: Query) -> Result:
        if not query["server"]:
            return Result(lookup=look_up(query["name"], query["types"], conf, deadline))
        asked = question(query["name"], query["types"][0])
        return Result(tallies=sample(endpoint(query["server"]), asked, query["effort"], deadline))

    with ThreadPoolExecutor(len(queries)) as pool:  # its threads stay in the pod's network, and end here
        results = list(pool.map(lambda query: _from(pod, partial(send, query)), queries))
    if pod and not pod.process.arguments():  # its network may have been taken down under the queries
        results = [Result(not_run="pod-gone") for _ in queries]
    return Results(pod=pod.key if pod else "", results=results)


def _from(pod: Pod | None, send: Callable[[], Result]) -> Result:
    try:
        if pod:
            pod.enter()
        return send()
    except OutOfTime:
        return Result(not_run="deadline")
    except PermissionError:
        return Result(not_run="denied")
    except (FileNotFoundError, ProcessLookupError):
        return Result(not_run="pod-gone")
    except ValueError:
        return Result(not_run="bad-name")
    except (OSError, RuntimeError):  # no socket or no thread was to be had
        return Result(not_run="shortage")


def _chosen(pods: list[Pod], query: Query) -> Pod:
    """The best of those that get a reply to the first query. A pod's own policy is no fault of its node."""

    def is_heard(pod: Pod) -> bool:
        try:
            pod.enter()
            asked = question(query["name"], query["types"][0])
            return ask(endpoint(query["server"]), asked, CHOICE_SECONDS / 4, attempts=2).status not in SILENT
        except (OSError, ValueError):
            return False

    best, *others = pods
    if not others or not query["server"]:
        return best
    with ThreadPoolExecutor(len(others)) as pool:
        if pool.submit(is_heard, best).result():
            return best
        return next((pod for pod, heard in zip(others, pool.map(is_heard, others)) if heard), best)
