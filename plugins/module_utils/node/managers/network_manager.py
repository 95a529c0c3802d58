"""NetworkManager, and the dnsmasq that it may start."""

from __future__ import annotations

import re

from ...dns.addresses import Upstream, port_number, upstream
from ...paths import ETC_RESOLV_CONF
from .. import sockets
from ..reader import NodeReader
from ..snapshot import Listener
from ..systemd import Word
from .found import NETWORK_MANAGER_DNSMASQ_PID, Found, is_network_managers, manager

_NO_STUB = "/run/NetworkManager/no-stub-resolv.conf"
_STUB = Listener(address="127.0.0.1", port=53)
_GENERATED = "/run/NetworkManager/resolv.conf"
_GLOBAL_DOMAIN = "global-dns-domain-"
_DNSMASQ_ARGUMENTS = (
    "--no-resolv",
    "--listen-address=127.0.0.1",
    "--conf-file=/dev/null",
    "--conf-dir=/etc/NetworkManager/dnsmasq.d",
)


def read(reader: NodeReader) -> Found:
    is_shown = _rebuild_from_nmcli(reader)
    config = _configuration(reader) if is_shown or reader.root.is_dir("/run/NetworkManager") else {}
    has_file = is_shown or reader.root.exists(_NO_STUB)
    path = _NO_STUB if has_file else _GENERATED
    leases = reader.servers_in(path) if has_file or reader.root.exists(path) else []
    managers = []
    if is_shown or reader.is_running("NetworkManager", _NO_STUB, _GENERATED):
        search = reader.resolv_file(path).search
        hands_off = _main(config, "dns") == "none" or _main(config, "rc-manager") == "unmanaged"
        managers.append(manager("NetworkManager", leases, search, _NO_STUB if has_file else "", hands_off=hands_off))
    arguments = _dnsmasq_arguments(reader, config)
    if arguments:
        from . import dnsmasq  # see registry.py

        pushed = _global_servers(config)  # NetworkManager hands servers over D-Bus, and these replace the leases
        pushed = pushed if any(server["zone"] == "." for server in pushed) else leases
        daemon = dnsmasq.Daemon(reader, arguments, _GENERATED, pushed)
        return Found(
            managers,
            daemon.resolvers("NetworkManager's dnsmasq"),
            sockets.configured("NetworkManager's dnsmasq", [_STUB]),
        )
    return Found(managers)


def _rebuild_from_nmcli(reader: NodeReader) -> bool:
    """Whether a sosreport has the devices' servers in place of NetworkManager's files."""
    if not (reader.sosreport and reader.is_withheld(_NO_STUB) and reader.is_withheld(_GENERATED)):
        return False
    text = "\n".join(reader.sosreport.outputs("network*/nmcli_dev_show*").values())
    servers, search = (
        re.findall(rf"(?m)^IP[46]\.{key}\[\d+\]: +(\S+)", text) for key in ("DNS", "(?:DOMAIN|SEARCHES)")
    )
    if servers:
        reader.rebuild(_NO_STUB, servers, search, "nmcli")
    return bool(servers)


def _configuration(reader: NodeReader) -> dict[tuple[str, str], Word]:
    """(section, key) -> value. A file hides one of the same name in an earlier folder."""
    drop_ins = reader.drop_ins([f"{top}/NetworkManager/conf.d" for top in ("/etc", "/run", "/usr/lib")])
    paths = [path for top in ("/usr/", "/run/") for path in drop_ins if path.startswith(top)]
    paths += ["/etc/NetworkManager/NetworkManager.conf", *(path for path in drop_ins if path.startswith("/etc/"))]
    config = {}
    for path in paths:
        section = ""
        for line in map(str.strip, reader.text(path).split("\n")):
            key, equals, value = line.partition("=")
            if line.startswith("["):
                section = line.strip("[]")
            elif equals:
                config[section, key.strip()] = Word(value.strip(), path)
    return config


def _main(config: dict[tuple[str, str], Word], key: str) -> str:
    return config.get(("main", key), Word("", "")).text


def _dnsmasq_arguments(reader: NodeReader, config: dict[tuple[str, str], Word]) -> list[str]:
    """Empty if it doesn't run."""
    if reader.processes is not None:
        commands = (process.arguments() for process in reader.running("dnsmasq"))
        return next((command[1:] for command in commands if is_network_managers(command)), [])
    mode = _main(config, "dns")
    written = ETC_RESOLV_CONF if reader.is_withheld(_GENERATED) else _GENERATED
    is_named = mode == "dnsmasq" and "127.0.0.1" in reader.resolv_file(written).nameservers
    return list(_DNSMASQ_ARGUMENTS) if is_named or reader.root.exists(NETWORK_MANAGER_DNSMASQ_PID) else []


def _global_servers(config: dict[tuple[str, str], Word]) -> list[Upstream]:
    found = []
    for (section, key), value in config.items():
        if section.startswith(_GLOBAL_DOMAIN) and key == "servers":
            zone = section[len(_GLOBAL_DOMAIN) :].lstrip("*")
            for text in re.findall(r"[^\s,;]+", value.text):
                uri = re.fullmatch(r"dns\+(udp|tls)://\[?(.*?)\]?(?::(\d+))?(?:#.*)?", text)
                scheme, address, port = uri.groups("") if uri else ("udp", text, "")
                if scheme == "udp":  # dnsmasq speaks no TLS
                    found.append(upstream(address, value.source, zone, port_number(port)))
    return found
