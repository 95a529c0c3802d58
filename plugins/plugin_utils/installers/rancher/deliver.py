"""Their configuration files hold tokens, so a drop-in overrides them. A Corefile changes through its source."""

import posixpath
import re

from ....module_utils.node.installers.rancher import KEY
from ....module_utils.node.snapshot import Excerpt, Snapshot, section, with_section
from ....module_utils.paths import OUR_RANCHER_DROP_IN
from ....module_utils.repair.protocol import Edit
from ...model import stock
from ...model.cluster import Cluster, DnsServer, Node
from ...model.documents import text_at
from ...model.installer import Curing
from ...model.objects import SYSTEM
from ...model.plan import ObjectChange, Plan
from ...model.yaml_writer import dump
from ...planner.draft import Draft
from . import rke2_values
from .detect import rancher_on
from .predict import CHART, OUR_KEYS, chart_values, without_ours

_CUSTOM = "coredns-custom"
_OUR_LINE = re.compile(rf"^[ \t]*{re.escape(stock.SERVE_EMPTY_ROOT)}\r?\n", re.MULTILINE)


class RancherCuring(Curing):
    def kubelet_edits(self, cluster: Cluster, node: Node, path: str, plan: Plan) -> list[Edit]:
        rancher, current = rancher_on(node), node.setup.next_start
        flags = {flag["name"] for flag in rancher["flags"]} if rancher else set()
        settings: dict[str, object] = {"resolv-conf": path}
        if (current and current.is_flag) or "resolv-conf" in flags:
            if "kubelet-arg" in flags:
                return []  # the unit's command line beats any file
            settings["kubelet-arg+"] = [f"resolv-conf={path}"]
        return [Edit(op="write", path=self._drop_in(node), content=f"# Written by noloop.dns.\n{dump(settings)}")]

    def after_write(self, snapshot: Snapshot, edit: Edit) -> Snapshot:
        rancher, written = section(snapshot, KEY), Excerpt(path=edit["path"], text=edit["content"])
        if not rancher or posixpath.dirname(edit["path"]) != posixpath.dirname(rancher["drop_in"]):
            return snapshot
        others = [one for one in rancher["configs"] if one["path"] != edit["path"]]
        return with_section(snapshot, KEY, {**rancher, "configs": [*others, written]})

    def service(self, node: Node) -> str:
        return text_at(rancher_on(node), "service")

    def _drop_in(self, node: Node) -> str:
        """The last by name wins."""
        rancher = rancher_on(node)
        ours = rancher["drop_in"] if rancher else OUR_RANCHER_DROP_IN.format(product=self.name)
        paths = [excerpt["path"] for excerpt in rancher["configs"]] if rancher else []
        last = max([ours, *(path for path in paths if posixpath.dirname(path) == posixpath.dirname(ours))])
        return last if last.endswith("noloop.yaml") else f"{posixpath.splitext(last)[0]}z-noloop.yaml"


class Rke2Curing(RancherCuring):
    def corefile_changes(self, cluster: Cluster, server: DnsServer, text: str) -> list[ObjectChange]:
        if server.program != "coredns":
            return super().corefile_changes(cluster, server, text)
        kind, key = "HelmChartConfig", f"{SYSTEM}/{CHART}"
        config = cluster.facts.objects.get(kind, CHART)
        patch = {"spec": {"valuesContent": rke2_values.values_with_corefile(chart_values(config), text)}}
        owner = _manifest_with(kind, cluster) or (config.owner if config else "")
        return [ObjectChange("coredns", "helm.cattle.io/v1", kind, key, patch, config, owner, renders_corefile=True)]


class K3sCuring(RancherCuring):
    def start(self, draft: Draft) -> None:
        """Our keys in coredns-custom are derived again, unless the Corefile must stay as it is."""
        server = draft.forecast.now.state.coredns
        if server and without_ours(server) != server.imports and not draft.cluster.left_out:
            draft.plan.corefiles[server.key] = server.text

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
            for key, value in zip(OUR_KEYS, wanted, strict=True)
            if _blocks(value) != _blocks(custom.data(key) if custom else "")
        }
        owner = custom.owner if custom else ""
        change = ObjectChange("coredns", "v1", "ConfigMap", f"{SYSTEM}/{_CUSTOM}", {"data": data}, custom, owner)
        return [change, *changes] if data else changes


def _blocks(text: str) -> list[str]:
    """Their order means nothing to CoreDNS."""
    return sorted(filter(None, map(str.strip, f"{text}\n".split("\n}\n"))))


def _manifest_with(kind: str, cluster: Cluster) -> str:
    """A file in server/manifests is applied again at each start."""
    files = ((one, node.name) for node in cluster.hosts for one in node.setup.manifests if kind in one["text"])
    return next((f"the file {one['path']} on {host}" for one, host in files), "")
