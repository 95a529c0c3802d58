"""Their configuration files hold tokens, so a drop-in overrides them. A Corefile changes through its source."""

import posixpath
import re
from dataclasses import replace

from ....module_utils.node.installers.rancher_signs import KEY
from ....module_utils.node.snapshot import Excerpt, Snapshot, section, with_section
from ....module_utils.paths import ETC_RESOLV_CONF, OWN_RANCHER_DROP_IN
from ....module_utils.repair.protocol import Edit
from ...model import stock
from ...model.cluster import Cluster, DnsServer, Node
from ...model.documents import load_one, mapping_at, text_at
from ...model.installer import Fixes
from ...model.messages import message, names_in
from ...model.objects import SYSTEM
from ...model.plan import ObjectChange, Plan
from ...model.yaml_writer import dump
from ...planner.draft import Draft
from ...planner.own_steps import OwnSteps
from . import addons, k3s_upstreams, rke2_values
from .chart_config import CHART, chart_spec, secret_values
from .detect import rancher_on
from .k3s_custom import declared_blocks, is_same
from .predict import ADDED_KEYS, is_packaged, without_added_keys

_CUSTOM = "coredns-custom"
_ADDED_LINE = re.compile(rf"^[ \t]*{re.escape(stock.SERVE_EMPTY_ROOT)}\r?\n", re.MULTILINE)


class RancherFixes(Fixes, OwnSteps):
    def kubelet_edits(self, cluster: Cluster, node: Node, path: str, plan: Plan) -> list[Edit]:
        rancher, current = rancher_on(node), node.setup.next_start
        flags = [f"{flag['name']} {flag['value'].lstrip('-')}" for flag in rancher["flags"]] if rancher else []
        if any(flag.startswith("kubelet-arg resolv-conf=") for flag in flags):
            return []  # it comes after those of all files
        settings: dict[str, object] = {"resolv-conf": path}
        if (current and current.is_flag) or any(flag.startswith("resolv-conf ") for flag in flags):
            settings["kubelet-arg+"] = [f"resolv-conf={path}"]
        return [Edit(op="write", path=self._drop_in(node), content=f"# Written by noloop.dns.\n{dump(settings)}")]

    def after_write(self, snapshot: Snapshot, edit: Edit) -> Snapshot:
        rancher, written = section(snapshot, KEY), Excerpt(path=edit["path"], text=edit["content"])
        if not rancher or posixpath.dirname(edit["path"]) != posixpath.dirname(rancher["drop_in"]):
            return snapshot
        others = [config for config in rancher["configs"] if config["path"] != edit["path"]]
        return with_section(snapshot, KEY, {**rancher, "configs": [*others, written]})

    def service(self, node: Node) -> str:
        return text_at(rancher_on(node), "service")

    def _drop_in(self, node: Node) -> str:
        """The last by name wins."""
        rancher = rancher_on(node)
        own = rancher["drop_in"] if rancher else OWN_RANCHER_DROP_IN.format(product=self.name)
        paths = [excerpt["path"] for excerpt in rancher["configs"]] if rancher else []
        last = max([own, *(path for path in paths if posixpath.dirname(path) == posixpath.dirname(own))])
        return last if last.endswith("noloop.yaml") else f"{posixpath.splitext(last)[0]}z-noloop.yaml"


class Rke2Fixes(RancherFixes):
    def finish(self, draft: Draft) -> None:
        objects, coredns = draft.cluster.facts.objects, draft.forecast.now.state.coredns
        if not (coredns and coredns.key in draft.plan.corefiles):
            return
        for place, values in secret_values(chart_spec(objects), objects):
            if values is None or "servers" in values:
                why = message("rancher.secret-may-win" if values is None else "rancher.secret-wins", place=place)
                draft.block(why, message("rancher.secret-wins-fix"), subject=tuple(names_in(place)))

    def corefile_changes(self, cluster: Cluster, server: DnsServer, text: str) -> list[ObjectChange]:
        if server.program != "coredns" or text == server.text:
            return super().corefile_changes(cluster, server, text)
        kind, key = "HelmChartConfig", f"{SYSTEM}/{CHART}"
        config = cluster.facts.objects.get(kind, CHART)
        spec = chart_spec(cluster.facts.objects)
        patch: dict[str, object]
        if "servers" in mapping_at(spec, "values"):
            values = rke2_values.values_with_corefile(dump({"servers": spec["values"]["servers"]}), text)
            patch = {"spec": {"values": load_one(values, rke2_values.SOURCE)}}
        else:
            patch = {"spec": {"valuesContent": rke2_values.values_with_corefile(text_at(spec, "valuesContent"), text)}}
        change = ObjectChange("coredns", "helm.cattle.io/v1", kind, key, patch, config, renders_corefile=True)
        return [_with_owner(change, cluster)]


class K3sFixes(RancherFixes):
    def start(self, draft: Draft) -> None:
        """The keys that noloop.dns added to coredns-custom are derived again, unless the Corefile must stay.

        What was written for a variable joins the Corefile's text, where it converges as under any installer.
        """
        server = draft.forecast.now.state.coredns
        if server and without_added_keys(server) != server.imports and not draft.cluster.left_out:
            blocks = "".join(declared_blocks(server, draft.cluster.facts.domain))
            gap = "\n" if blocks and not server.text.endswith("\n") else ""
            draft.plan.corefiles[server.key] = server.text + gap + blocks
        if server:
            k3s_upstreams.follow_upstreams(draft, server)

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
        is_undone = is_packaged(cluster, server) and _forwards_as_stock(replace(server, text=text, imports={}))
        changes = [replace(change, owner="") if is_undone else _with_owner(change, cluster) for change in changes]
        rest = text if text.startswith(server.text) else _ADDED_LINE.sub("", text, count=1)
        blocks, override = "", ""
        if rest == server.text or (rest.startswith(server.text) and "custom/*.server" in text):
            changes, blocks = [], rest[len(server.text) :].lstrip("\r\n")
            override = f"{stock.SERVE_EMPTY_ROOT}\n" if rest != text else ""
        wanted = (blocks, override, stock.EMPTY_ROOT if stock.SERVE_EMPTY_ROOT in text else "")
        custom = cluster.facts.objects.get("ConfigMap", _CUSTOM)
        data = {
            key: value or None
            for key, value in zip(ADDED_KEYS, wanted, strict=True)
            if not is_same(custom.data(key) if custom else "", value)
        }
        return [_custom_change(cluster, data), *changes] if data else changes

    def other_changes(self, cluster: Cluster, plan: Plan) -> list[ObjectChange]:
        return [_custom_change(cluster, {k3s_upstreams.KEY: text or None}) for text in plan.side_files.values()]


def _custom_change(cluster: Cluster, data: dict[str, str | None]) -> ObjectChange:
    custom = cluster.facts.objects.get("ConfigMap", _CUSTOM)
    change = ObjectChange("coredns", "v1", "ConfigMap", f"{SYSTEM}/{_CUSTOM}", {"data": data}, custom)
    return _with_owner(change, cluster)


def _forwards_as_stock(server: DnsServer) -> bool:
    """Then the change only undoes somebody's edit, as k3s's next start would."""
    targets = [list(forward.targets) for forward in server.router.forwards]
    return len(server.router.blocks) == 1 and targets == [[ETC_RESOLV_CONF]]


def _with_owner(change: ObjectChange, cluster: Cluster) -> ObjectChange:
    if file := addons.in_files(cluster, change.kind, change.key):
        return replace(change, owner=file.path)
    is_skipped = addons.is_skipped(cluster, addons.addon_of(change.object))
    return replace(change, owner=change.object.owner if change.object and not is_skipped else "")
