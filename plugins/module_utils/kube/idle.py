"""A cloud controller that could not look up its cloud when it started, and runs on without its node controller.

It is ready and renews its Lease like one that works, and a Node that the cloud lacks keeps its taint under either.
Only its log tells them apart.
"""

from __future__ import annotations

import re

from .objects import Object, dig

IDLE_POD = "IdlePod"  # the kind of the note that is made of such a pod
UNINITIALIZED = "node.cloudprovider.kubernetes.io/uninitialized"

_KLOG = r"[0-9]{4} [0-9:.]+ +[0-9]+ [\w.]+:[0-9]+\] "
_FAILED_LOOKUP = re.compile(rf"E{_KLOG}.*\blookup ([\w.-]+)(?: on \S+)?: ")
_SKIPPED = re.compile(rf'W{_KLOG}Skipping "cloud-node(?:-controller)?"$')


def is_uninitialized(node: Object) -> bool:
    return any(taint.get("key") == UNINITIALIZED for taint in dig(node, "spec", "taints") or [])


def failed_name(log: str) -> str:
    """The last name that it failed to look up before it gave up its node controller; "" unless it did both."""
    name = ""
    for line in log.splitlines():
        if _SKIPPED.match(line):
            return name
        found = _FAILED_LOOKUP.match(line)
        name = found[1] if found else name
    return ""
