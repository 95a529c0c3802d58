"""Why a DNS pod doesn't run, from its log and the cluster's messages.

Those may hold queries, signed URLs and a Corefile's credentials. So only the phrases below are ever kept.
Each phrase matches itself again: the controller reads an excerpt as it would the whole text.
"""

from __future__ import annotations

import re
from typing import NamedTuple

LOG = "noloop.dns/log"  # the annotation in which a Pod that was read carries the phrase from its log


class Symptom(NamedTuple):
    kind: str
    phrase: str


_ADDRESS = r"[0-9A-Fa-f.:\[\]]+"
_PATH = r"/[\w./-]+"
_LEVEL = r"(?:[0-9TZ:./+ -]*\[(?:FATAL|INFO|WARNING)\] )?"
_IN_LOGS = [
    ("loop", rf'plugin/loop: Loop \({_ADDRESS} -> {_ADDRESS}\) detected for zone "[\w.-]+"'),
    ("loop", r"plugin/loop: Forwarding loop detected"),
    ("file", r'plugin/\w+: (?:no nameservers found|not an IP address or file: "/etc/resolv\.conf")'),
    ("corefile", r"(?:plugin/\w+: )?[\w./-]+:[0-9]+ - (?:Error during parsing|Syntax error)"
                 r"(?:: Unknown directive '[a-z_]{1,16}'|: Wrong argument count|: [Uu]nknown property)?"),
    ("corefile", r"plugin/\w+: (?:this plugin can only be used once per Server Block|not an IP address or file)"),
    ("corefile", r"cannot serve \w+://[\w.:-]+ - it is already defined"),
    ("other", rf"loading Caddyfile via flag: open {_PATH}: (?:no such file or directory|permission denied)"),
    ("other", rf"Listen: listen (?:tcp|udp) {_ADDRESS}: bind: "
              r"(?:permission denied|address already in use|cannot assign requested address)"),
    ("other", rf"exec {_PATH}: (?:operation not permitted|exec format error)"),
    ("other", r'plugin/ready: (?:Still waiting on|Plugins not ready): "[a-z0-9_,]+"'),
    ("other", r"panic: runtime error"),
]  # fmt: skip
_IN_MESSAGES = [
    ("file", rf"open {_PATH}resolv[\w.-]*: no such file or directory"),
    ("lookup", rf"\blookup [\w.-]+(?: on {_ADDRESS}[0-9])?(?=: |$)"),
    ("taint", r"taint \{node\.cloudprovider\.kubernetes\.io/uninitialized: ?\w*\}"),
    ("network", r"taint \{node\.kubernetes\.io/(?:not-ready|network-unavailable): ?\}"),
    ("network", r"cni plugin not initialized|cni config uninitialized|failed to set ?up network for sandbox"),
    ("network", r"network is not ready|NetworkPluginNotReady"),
    ("other", r"taint \{[\w./-]+: ?[\w.-]*\}|Insufficient (?:cpu|memory)|Too many pods|no nodes available"),
    ("other", r"didn't (?:match pod anti-affinity rules|match Pod's node affinity/selector|have free ports)"),
    ("other", r'(?:configmap|secret|serviceaccount) "[\w.-]+" not found|exceeded quota|violates PodSecurity'),
    ("other", r"manifest unknown|pull access denied|certificate signed by unknown authority|toomanyrequests"),
    ("other", r"(?:Readiness|Liveness|Startup) probe failed|The node was low on resource: [\w-]+"),
]


def in_log(text: str) -> Symptom | None:
    """The last known line. A phrase counts only at a line's start, where no query can put it."""
    for line in reversed(text.splitlines()):
        for kind, pattern in _IN_LOGS:
            found = re.match(f"{_LEVEL}({pattern})", line)
            if found:
                return Symptom(kind, found[1])
    return None


def in_message(text: str) -> Symptom | None:
    """The most telling phrase in the message of an Event, a condition or a container's state."""
    for kind, pattern in _IN_MESSAGES:
        found = re.search(pattern, text)
        if found:
            return Symptom(kind, found[0])
    return None
