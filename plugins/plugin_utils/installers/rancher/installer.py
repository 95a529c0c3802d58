"""RKE2 and k3s. Their configuration files hold tokens, so a drop-in overrides them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ....module_utils.paths import OUR_RANCHER_DROP_IN
from ....module_utils.repair.edit import Edit
from ...model.cluster import Cluster, DnsServer, Facts, KubeletFile, Node, Workload
from ...model.documents import text_at
from ...model.objects import SYSTEM, KubeObject
from ...model.plan import Plan
from ...model.yaml_writer import dump
from ...reading.rancher import automatic_file
from ...reading.servers import Program
from .. import stock
from ..base import Installer, ObjectChange, api_server
from . import rke2_values

if TYPE_CHECKING:
    from ...planner.draft import Draft

_CHART = "rke2-coredns"
_CUSTOM = "coredns-custom"
_OUR_KEYS = ("noloop.server", "noloop.override", posixpath.basename(stock.EMPTY_ROOT_FILE))
_OUR_LINE = re.compile(rf"^[ \t]*{re.escape(stock.SERVE_EMPTY_ROOT)}\r?\n", re.MULTILINE)


class _Rancher(Installer):
    service_subnet = "10.43.0.0/16"
    pod_subnet = "10.42.0.0/16"
    patches_control_plane = False

    def expected_workloads(self, facts: Facts, nodes: Sequence[Node]) -> list[Workload]:
        workloads = []
        for node in nodes:
            pairs = (argument.partition("=") for argument in node.setup.options.get("kube-apiserver-arg", ()))
            flags = [(f"--{name.lstrip('-')}", value) for name, _, value in pairs]
            workloads += [replace(api_server("kube-apiserver-arg", flags), host=node.name)] if flags else []
        return workloads

    def next_file(self, cluster: Cluster, node: Node, plan: Plan) -> KubeletFile:
        return node.setup.next_start or automatic_file(self.name, "", node.files)

    def kubelet_edits(self, cluster: Cluster, node: Node, path: str, plan: Plan) -> list[Edit]:
        rancher, current = node.snapshot["rancher"], node.setup.next_start
        flags = {flag["name"] for flag in rancher["flags"]} if rancher else set()
        settings: dict[str, object] = {"resolv-conf": path}
        if (current and current.is_flag) or "resolv-conf" in flags:
            if "kubelet-arg" in flags:
                return []  # the unit's command line beats any file
            settings["kubelet-arg+"] = [f"resolv-conf={path}"]
        return [Edit(op="write", path=self._drop_in(node), content=f"# Written by noloop.dns.\n{dump(settings)}")]

    def service(self, node: Node) -> str:
        return node.snapshot["rancher"]["service"] if node.snapshot["rancher"] else ""

    def _drop_in(self, node: Node) -> str:
        """The last by name wins."""
        rancher = node.snapshot["rancher"]
        ours = rancher["drop_in"] if rancher else OUR_RANCHER_DROP_IN.format(product=self.name)
        paths = [excerpt["path"] for excerpt in rancher["configs"]] if rancher else []
        last = max([ours, *(path for path in paths if posixpath.dirname(path) == posixpath.dirname(ours))])
        return last if last.endswith("noloop.yaml") else f"{posixpath.splitext(last)[0]}z-noloop.yaml"


class Rke2(_Rancher):
    name = "rke2"

    def stock_corefiles(self, facts: Facts, plan: Plan) -> dict[Program, str]:
        text = rke2_values.corefile_from_values(_values(facts.objects.get("HelmChartConfig", _CHART)), facts.domain)
        return {**super().stock_corefiles(facts, plan), "coredns": text}

    def corefile_changes(self, cluster: Cluster, server: DnsServer, text: str) -> list[ObjectChange]:
        if server.program != "coredns":
            return super().corefile_changes(cluster, server, text)
        config = cluster.facts.objects.get("HelmChartConfig", _CHART)
        patch = {"spec": {"valuesContent": rke2_values.values_with_corefile(_values(config), text)}}
        change = ObjectChange("coredns", "helm.cattle.io/v1", "HelmChartConfig", f"{SYSTEM}/{_CHART}", patch, config)
        return [_with_owner(change, cluster)]


class K3s(_Rancher):
    name = "k3s"
    forwards_are_fixed = True

    def stock_corefiles(self, facts: Facts, plan: Plan) -> dict[Program, str]:
        return {**super().stock_corefiles(facts, plan), "coredns": stock.k3s(facts.domain)}

    def air_gap_servers(self, facts: Facts) -> tuple[str, ...]:
        return facts.network.cluster_dns[:1]

    def start(self, draft: Draft) -> None:
        """Our keys in coredns-custom are derived again, unless the Corefile must stay as it is."""
        server = draft.forecast.now.state.coredns
        if server and _without_ours(server) != server.imports and not draft.cluster.left_out:
            draft.plan.corefiles[server.key] = server.text

    def servers(self, cluster: Cluster, plan: Plan) -> list[DnsServer]:
        """A planned Corefile holds what our keys will, so it doesn't import them too."""
        servers = super().servers(cluster, plan)
        return [replace(one, imports=_planned_imports(one)) if one.key in plan.corefiles else one for one in servers]

    def finish(self, draft: Draft) -> None:
        planned = draft.plan.corefiles
        for server in draft.cluster.servers:
            if server.key in planned and not self.corefile_changes(draft.cluster, server, planned[server.key]):
                del planned[server.key]

    def corefile_changes(self, cluster: Cluster, server: DnsServer, text: str) -> list[ObjectChange]:
        """k3s rewrites its Corefile at each start, but imports server blocks and lines from coredns-custom."""
        changes = super().corefile_changes(cluster, server, text)
        if server.program != "coredns":
            return changes
        rest = text if text.startswith(server.text) else _OUR_LINE.sub("", text, count=1)
        blocks, override = "", ""
        if rest == server.text or (rest.startswith(server.text) and "custom/*.server" in text):
            changes, blocks = [], rest[len(server.text) :].lstrip("\r\n")
            override = f"{stock.SERVE_EMPTY_ROOT}\n" if rest != text else ""
        wanted = (blocks, override, stock.EMPTY_ROOT if stock.SERVE_EMPTY_ROOT in text else "")
        custom = cluster.facts.objects.get("ConfigMap", _CUSTOM)
        data = {
            key: value or None
            for key, value in zip(_OUR_KEYS, wanted, strict=True)
            if _blocks(value) != _blocks(custom.data(key) if custom else "")
        }
        owner = custom.owner if custom else ""
        change = ObjectChange("coredns", "v1", "ConfigMap", f"{SYSTEM}/{_CUSTOM}", {"data": data}, custom, owner)
        return [change, *changes] if data else changes


def _without_ours(server: DnsServer) -> dict[str, str]:
    return {path: text for path, text in server.imports.items() if posixpath.basename(path) not in _OUR_KEYS}


def _planned_imports(server: DnsServer) -> dict[str, str]:
    zone = {stock.EMPTY_ROOT_FILE: stock.EMPTY_ROOT} if stock.SERVE_EMPTY_ROOT in server.text else {}
    return _without_ours(server) | zone


def _blocks(text: str) -> list[str]:
    """Their order means nothing to CoreDNS."""
    return sorted(filter(None, map(str.strip, f"{text}\n".split("\n}\n"))))


def _values(config: KubeObject | None) -> str:
    return text_at(config.body, "spec", "valuesContent") if config else ""


def _with_owner(change: ObjectChange, cluster: Cluster) -> ObjectChange:
    """A file in server/manifests is applied again at each start."""
    for node in cluster.hosts:
        for excerpt in node.snapshot["rancher"]["manifests"] if node.snapshot["rancher"] else ():
            if change.kind in excerpt["text"]:
                return replace(change, owner=f"the file {excerpt['path']} on {node.name}")
    return replace(change, owner=change.object.owner if change.object else "")
