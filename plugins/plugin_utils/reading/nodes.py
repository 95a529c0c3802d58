"""Turn a host's snapshot into a Node."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from ...module_utils.formats import resolv_conf
from ...module_utils.node.snapshot import Snapshot
from ..model.addresses import canonical, is_local, parse_address
from ..model.cluster import File, KubeletFile, KubeletSetup, Node
from ..model.errors import InvalidInput
from ..model.inputs import HostInput
from ..model.installer import Installer
from ..model.messages import Location, Message, message
from .kubelet import UNKNOWN_FILE
from .settings import read_upstreams

ADDRESS_VARIABLES = ("ip", "ip6", "access_ip", "access_ip6", "ansible_host")


def installer_on(snapshot: Snapshot, installers: Sequence[Installer]) -> Installer | None:
    return next((installer for installer in reversed(installers) if installer.recognises(snapshot)), None)


def read_node(host: HostInput, snapshot: Snapshot, installers: Sequence[Installer]) -> Node:
    for problem in snapshot["problems"]:
        if problem["kind"] == "invalid":
            where = Location(problem["path"], line=problem["line"] or 0)
            key = "input.file-and-line" if where.line else "input.file"
            raise InvalidInput(message(key, where=where, why=problem["message"]))
    read_upstreams(host.variables)
    files = {path: _file(**file) for path, file in snapshot["files"].items()}
    files.update(pair for installer in installers for pair in installer.generated_files.items())
    managed, installer = not snapshot["unmanaged"], installer_on(snapshot, installers)
    setup = installer.read_setup(snapshot, files) if managed and installer else KubeletSetup()
    if setup.running and files.get(setup.running.path, File()).substitutes and _lacks_a_file(snapshot):
        unknown = KubeletFile(UNKNOWN_FILE, setup.running.source)  # the installer may have chosen the one that lacks
        setup = replace(setup, running=unknown, next_start=unknown)
    runs_api = any("kube-apiserver" in pod["path"] for pod in snapshot["static_pods"])
    given = [str(host.variables.values.get(name, "")).strip() for name in ADDRESS_VARIABLES]
    addresses = [*snapshot["addresses"], *given, *setup.options.get("node-ip", ())]
    return Node(
        name=host.name,
        control_plane=host.control_plane or setup.control_plane or runs_api,
        variables=host.variables,
        snapshot=snapshot,
        setup=setup,
        addresses=frozenset(canonical(text) for text in addresses if parse_address(text) and not is_local(text)),
        files=files,
        resolvers=tuple(snapshot["resolvers"]),
        kubelet=setup.running,
        member=managed,
        probes=host.probes,
    )


def _lacks_a_file(snapshot: Snapshot) -> bool:
    return not snapshot["files"].keys().isdisjoint(snapshot["lacks"])


@lru_cache(maxsize=1024)
def _file(text: str, error: str, withheld: bool, target: str, ours: bool, origin: str, declared: bool) -> File:
    if withheld:
        return File(target=target, ours=ours, unread=True)
    conf = resolv_conf.parse(text)
    why = message("model.file-unreadable", why=error) if error else why_unparsable(conf)
    return File(conf, why, target, ours, origin, declared=declared)


def why_unparsable(conf: resolv_conf.ResolvConf) -> Message | None:
    return message("model.file-unparsable", line=conf.error_line, why=conf.error) if conf.error else None
