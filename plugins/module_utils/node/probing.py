"""Send the queries that the controller ordered, from the networks of this node's pods, under one deadline.

Nothing is created, and nothing runs in a container: only threads of this process enter a pod's network namespace.
"""

from __future__ import annotations

import resource
import time
from concurrent.futures import ThreadPoolExecutor

from ..formats.resolv_conf import parse
from . import machine, running_pods
from .running_pods import Pod
from .sending import SECONDS, Measured, Order, Query, Result, Results, is_heard, send_all, stay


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
    results = send_all(queries, conf, deadline, pod.enter if pod else stay)
    if pod and not pod.process.arguments():  # its network may have been taken down under the queries
        results = [Result(not_run="pod-gone") for _ in queries]
    return Results(pod=pod.key if pod else "", results=results)


def _chosen(pods: list[Pod], query: Query) -> Pod:
    """The best of those that get a reply to the first query. A pod's own policy is no fault of its node."""
    best, *others = pods
    if not others or not query["server"]:
        return best
    with ThreadPoolExecutor(len(others)) as pool:
        if pool.submit(is_heard, query, best.enter).result():
            return best
        heard = pool.map(lambda pod: is_heard(query, pod.enter), others)
        return next((pod for pod, is_answered in zip(others, heard) if is_answered), best)
