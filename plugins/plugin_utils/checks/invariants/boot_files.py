"""resolv-conf-unusable at a cold start: a file under /run, or a link to one, that no program will write again."""

import posixpath
import re
from collections.abc import Iterator

from ....module_utils.paths import ETC_RESOLV_CONF
from ...model.cluster import Node
from ...model.findings import Blame, Finding
from ...model.messages import Location, message
from ...trace.topology import Topology
from ..common import file_fix, kubelet_file

WRITERS = {"/run/systemd/resolve": "systemd-resolved", "/run/NetworkManager": "NetworkManager"}
_VOLATILE = re.compile(r"/tmp/|(/var)?/run/(?!systemd/resolve/|NetworkManager/|resolvconf/|netconfig/|dnsmasq)")


def is_volatile(node: Node, path: str) -> bool:
    """Whether it is emptied at boot, and no program is known to write it."""
    file = node.file(path)
    return not file.error and any(map(_VOLATILE.match, (path, file.target)))


def writer_of(node: Node, path: str) -> str:
    return WRITERS.get(posixpath.dirname(node.file(path).target.removeprefix("/var")), "")


def check_boot_files(topology: Topology) -> Iterator[Finding]:
    """A disabled unit is only a warning, since another unit or a D-Bus call may start it."""
    for node in topology.state.nodes.values():
        kubelet, stopped = kubelet_file(node), node.snapshot.get("not_started", {})
        for path in dict.fromkeys((kubelet.path, ETC_RESOLV_CONF)) if stopped else ():
            daemon = writer_of(node, path)
            if daemon not in stopped or node.file(path).error or not node.manager(daemon):
                continue
            is_kubelets, target = path == kubelet.path, node.file(path).target
            file = Location(path) if target == path else message("boot-files.link", path=Location(path), target=target)
            gone = message("boot-files.gone", file=file, daemon=daemon, state=stopped[daemon])
            fix = message("boot-files.enable-fix", daemon=daemon)
            if is_kubelets:
                fix = message("boot-files.either-fix", fix=file_fix(kubelet, topology.state), daemon=daemon)
            yield Finding(
                code="resolv-conf-unusable",
                summary=message("boot-files.no-pod", gone=gone)
                if is_kubelets
                else message("boot-files.no-name", gone=gone),
                fix=fix,
                subject=("resolvConf" if is_kubelets else "node", path, "boot"),
                hosts=(node.name,),
                severity="error" if is_kubelets and stopped[daemon] == "masked" else "warning",
                moments=("cold-start",),
                blames=(Blame("file", node.name),) if is_kubelets else (),
            )
