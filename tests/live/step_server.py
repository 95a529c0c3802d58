"""Runs on a light host. For each line of JSON it takes the listed steps in a fork, and prints their outcomes.

The fork gets SIGKILL just before its write number `kill_at`, so right after the one before. A write is a change to
a file or folder, a command to the service manager, or a request that changes an object. Then it prints null.
"""

import itertools
import json
import os
import signal
import sys

from module_utils.repair.cluster import steps as cluster_steps
from module_utils.repair.node import steps as node_steps

_NO_CHANGE = (b"selfsubjectaccessreviews", b"dryRun", b"/leases/noloop-dns?")  # the last renews the lock


def writes(event, arguments):
    if event == "subprocess.Popen":
        return arguments[1][1] != "show"
    if event == "http.client.send":
        line = bytes(arguments[1]).partition(b"\r\n")[0]
        return line.startswith((b"POST ", b"PATCH ", b"DELETE ")) and not any(mark in line for mark in _NO_CHANGE)
    if event == "open":
        return str(arguments[0]).endswith("-draft")
    return event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir")


def take(order):
    numbers = itertools.count(1)

    def hook(event, arguments):
        if writes(event, arguments) and next(numbers) == order["kill_at"]:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)
    outcomes = []
    for step in order["steps"]:
        outcomes.append((cluster_steps if "kubeconfig" in order["request"] else node_steps).run(step, order["request"]))
        if "stopped" in outcomes[-1]:
            break
    print(json.dumps(outcomes), flush=True)


for line in sys.stdin:
    child = os.fork()
    if not child:
        take(json.loads(line))
        sys.exit()
    status = os.waitpid(child, 0)[1]
    if status:
        print("null" if os.WIFSIGNALED(status) else '"crashed"', flush=True)
