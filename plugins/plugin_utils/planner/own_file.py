"""The text of the `resolvConf` file that noloop.dns writes for a kubelet."""

import hashlib
import re

from ...module_utils.dns.addresses import is_within
from ...module_utils.formats import resolv_conf
from ...module_utils.formats.resolv_conf import ResolvConf
from ...module_utils.paths import OWN_RESOLV_CONF
from ..model.cluster import Node
from ..model.names import is_name, zone_name
from ..reading.settings import dropped_search
from ..trace.forecast import kubelets_own_file
from .draft import Draft
from .file_servers import declared_servers

_HEADER = "Written by noloop.dns for the kubelet. Each run of noloop.dns.cluster derives it again, so don't edit it."


def content(draft: Draft, node: Node, servers: tuple[str, ...]) -> str:
    """With the node's search domains and options."""
    conf, search = _host_conf(node), search_domains(draft, node)
    adds_search = {*search} - {*conf.search, *node.host_file.conf.search}
    search += [name for name in installers_search(draft, node) if name not in search]
    options = [option for option in conf.options if re.fullmatch(r"[\w:-]+", option)]
    is_declared = bool(declared_servers(node))
    origin = "" if is_declared else draft.forecast.origin(node.name)
    if adds_search and not origin:  # the next run must read that file again
        note = f"{resolv_conf.SEARCH_MARK}{kubelets_own_file(node)}"
    else:
        note = origin and f"{resolv_conf.ORIGIN_MARK}{origin}"
    return _rendered(node, ResolvConf(servers, tuple(search), tuple(options)), [note], is_declared)


def as_written(node: Node) -> str:
    """The file as the node has it."""
    file = node.file(OWN_RESOLV_CONF)
    marks = (resolv_conf.ORIGIN_MARK, resolv_conf.SEARCH_MARK)
    return _rendered(node, file.conf, [file.origin and f"{mark}{file.origin}" for mark in marks], file.declared)


def _rendered(node: Node, conf: ResolvConf, notes: list[str], is_declared: bool) -> str:
    """With the note that the node's file has, or else with the first."""
    start = f"{_HEADER}\n{resolv_conf.DECLARED_MARK}" if is_declared else _HEADER
    headers = [f"{start}\n{note}".rstrip() for note in notes]
    texts = [resolv_conf.render(conf.nameservers, conf.search, conf.options, header) for header in headers]
    digest = node.snapshot["digests"].get(OWN_RESOLV_CONF)
    return next((text for text in texts if hashlib.sha256(text.encode()).hexdigest() == digest), texts[0])


def _host_conf(node: Node) -> ResolvConf:
    files = [node.host_file, *(node.file(manager["upstream_file"]) for manager in node.snapshot["managers"])]
    return next((file.conf for file in files if file.conf.nameservers and not file.ours), node.host_file.conf)


def search_domains(draft: Draft, node: Node) -> list[str]:
    """The host's domains and those that its pods have, less the cluster's own, which an installer may add to hosts."""
    files = (node.host_file, node.file(kubelets_own_file(node)))
    names = [*_host_conf(node).search, *(name for file in files if not file.ours for name in file.conf.search)]
    names = [name for name in names if zone_name(name) not in dropped_search(node.variables)]
    inside = f"svc.{draft.cluster.facts.domain}"
    return [
        name for name in dict.fromkeys(names) if is_name(zone_name(name)) and not is_within(zone_name(name), inside)
    ]


def installers_search(draft: Draft, node: Node) -> list[str]:
    names = draft.forecast.installer.search_domains(node)
    return [name for name in names if name not in dropped_search(node.variables)]
