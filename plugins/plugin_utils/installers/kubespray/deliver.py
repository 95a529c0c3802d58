"""Fixes in the form of Kubespray's own variables. The operator's lists and maps are added to."""

from collections.abc import Mapping, Sequence
from typing import Any

from ....module_utils.formats.corefile.forwards import MAX_UPSTREAMS
from ....module_utils.formats.corefile.words import parse_target
from ....module_utils.paths import ETC_RESOLV_CONF, OWN_RESOLV_CONF, RESOLVED_UPLINK
from ....module_utils.repair.protocol import Edit
from ...model.addresses import is_public, why_unusable
from ...model.cluster import Cluster, DnsServer, Node, Workload
from ...model.exported import Own, Render
from ...model.installer import Fixes
from ...model.messages import message
from ...model.plan import ObjectChange, Plan, Setting
from ...model.variables import EXPORTED
from ...planner.corefiles import point_default_forwards
from ...planner.draft import Draft
from ...planner.order import site_first
from ...planner.own_steps import OwnSteps
from ...reading.kubelet import EXTRA_ARGS
from ...reading.settings import KEPT_MARK, UPSTREAMS, carries_operators_pin, plain_servers, read_upstreams
from ...trace.coredns.registry import has
from ...trace.coredns.versions import build_of
from ..kubeadm.deliver import flag_edit, pod_patch
from ..kubeadm.upgrade import PATCH_TARGETS
from . import converge, export, handover, hosts_key, secondary
from .corefile import ADDITIONAL_LINES, FORWARD_OPTIONS
from .detect import pinned_image
from .dropped import dropped_routing
from .hosts import FLAGS, custom_flags, kubelet_file, loses_leased_servers, overrides_inventory
from .pins import named_policy, named_upstreams
from .shapes import check_shapes
from .workloads import OCCM_POLICY, PATCHES, ROUTER_POLICY

_COREDNS_LINES = ADDITIONAL_LINES["coredns"]
# `except .` lets a query for the root name itself through.
_REFUSE_ROOT = "template ANY ANY . {\n  match ^[.]$\n  rcode REFUSED\n  fallthrough\n}"
_UNSET: dict[str, Any] = {
    FORWARD_OPTIONS: {},
    EXTRA_ARGS: {},
    **dict.fromkeys(ADDITIONAL_LINES.values(), ""),
    OCCM_POLICY: "ClusterFirst",
    ROUTER_POLICY: "ClusterFirstWithHostNet",
}


class KubesprayFixes(Fixes, OwnSteps):
    def start(self, draft: Draft) -> None:
        for node in draft.cluster.nodes.values():
            check_shapes(node)

    def as_declared(self, draft: Draft, server: DnsServer) -> DnsServer:
        return converge.as_declared(draft, server)

    def leaves_air_gap_to_next_run(self, draft: Draft) -> bool:
        """Unless a fault needs the Corefile. One that a node's file fixes at once would be gone by the next plan."""
        kubelets = (draft.forecast.installed.hosts[blame.subject].kubelet for blame in draft.blames("file"))
        is_live = any(server.live for server in draft.cluster.servers)
        lasting = draft.blames("forward") or draft.blames("file", "installed")
        return not (lasting or any(is_live or (kubelet and kubelet.variable) for kubelet in kubelets))

    def names_to_unshadow(self, draft: Draft, hidden: Sequence[str]) -> Sequence[str]:
        return [name for name in hidden if name != draft.cluster.facts.domain]

    def fix_cluster_wide(self, draft: Draft) -> None:
        if draft.cluster.facts.settings.air_gapped:
            _forward_nothing(draft)
        else:
            _keep_leased_servers(draft)
            draft.check_again()
            _name_upstreams(draft)
            draft.check_again()
            _ask_site_first(draft)
            converge.follow_empty_upstreams(draft)
        _unshadow(draft)

    def finish(self, draft: Draft) -> None:
        plan, variables = draft.plan, draft.cluster.facts.variables
        for host, choice in plan.files.items():
            node = draft.cluster.nodes[host]
            if choice.path != kubelet_file(node).path:
                plan.host_settings.setdefault(host, {}).update(_naming_file(node, choice.path))
        for workload in draft.forecast.installed.state.workloads:
            is_changeable = workload.variable and not workload.host and not workload.chosen_by_operator
            if is_changeable and workload.key in plan.workloads:
                _change_workload(draft, workload)
        needed = {*plan.settings, *(name for own in plan.host_settings.values() for name in own)}
        for name in sorted(needed & variables.forced):
            draft.block(
                message("kubespray.forced", name=name), message("kubespray.forced-fix"), subject=("forced", name)
            )
        planned = self.planned_variables(draft.found.cluster, plan)
        draft.obstacles += handover.overridden(draft.cluster, planned)
        draft.check_again()
        draft.notices += [*handover.unpredicted(draft.cluster, planned), *dropped_routing(draft)]

    def exported_inventory(self, draft: Draft, own: Own, kept: Mapping[str, Setting], render: Render) -> dict[str, str]:
        return export.inventory(draft, own, kept, render)

    def kubelet_edits(self, cluster: Cluster, node: Node, path: str, plan: Plan) -> list[Edit]:
        """The bytes that Kubespray's next run renders, so that it restarts nothing again."""
        kubelet, current = node.snapshot["kubelet"], node.setup.next_start
        if not (node.deployed and kubelet and current) or current.path == path:
            return []
        edits = [
            Edit(op="yaml", path=config["path"], keys=["resolvConf"], value=path) for config in kubelet["configs"][:1]
        ]
        overridden = current.is_flag or not edits or len(kubelet["configs"]) > 1
        if overridden or FLAGS in plan.host_settings.get(node.name, {}):
            edits.append(flag_edit(node, path))
        return edits

    def corefile_changes(self, cluster: Cluster, server: DnsServer, text: str) -> list[ObjectChange]:
        changes = super().corefile_changes(cluster, server, text)
        if changes and (second := secondary.planned_text(server, text)):
            changes[0].patch["data"][secondary.KEY] = second
        return changes

    def other_changes(self, cluster: Cluster, plan: Plan) -> list[ObjectChange]:
        return list(hosts_key.changes(cluster, plan))

    def planned_variables(self, cluster: Cluster, plan: Plan) -> dict[str, dict[str, Any]]:
        """The marks let a later play know that a plan set the values."""
        values = {"": _marked(plan.settings)}
        for host, node in cluster.nodes.items():
            undone = {name: setting for name, setting in _without_old_export(node).items() if name not in plan.settings}
            if own := _marked(undone) | _marked(plan.host_settings.get(host, {})):
                values[host] = own
        return values


def _marked(settings: dict[str, Setting]) -> dict[str, Any]:
    marks = {EXPORTED + name: setting.added for name, setting in settings.items() if setting.added is not None}
    return {**{name: setting.value for name, setting in settings.items()}, **marks}


def _without_old_export(node: Node) -> dict[str, Setting]:
    """Values that undo what an exported inventory added, for each variable that the plan no longer needs."""
    own = node.variables.without_exported().values
    unset = {**_UNSET, "kube_resolv_conf": RESOLVED_UPLINK if overrides_inventory(node) else ETC_RESOLV_CONF}
    names = [marker.removeprefix(EXPORTED) for marker in node.variables.values if marker.startswith(EXPORTED)]
    return {name: Setting(own.get(name, unset.get(name, [])), None) for name in names if name in node.variables.values}


def _naming_file(node: Node, path: str) -> dict[str, Setting]:
    """Where Kubespray overrides kube_resolv_conf, a second setting lets an inventory carry the choice too."""
    variables, settings = node.variables, {"kube_resolv_conf": Setting(path, path)}
    closed = variables.forced | set(variables.broken)
    if overrides_inventory(node) and FLAGS not in closed:
        settings[FLAGS] = _added(custom_flags(variables), [f"--resolv-conf={path}"])
    elif overrides_inventory(node) and EXTRA_ARGS not in closed:
        settings[EXTRA_ARGS] = Setting({**variables.mapping(EXTRA_ARGS), "resolvConf": path}, {"resolvConf": path})
    return settings


def _change_workload(draft: Draft, workload: Workload) -> None:
    if workload.name in PATCH_TARGETS and pod_patch(workload)["spec"]:
        _add_patch(draft, {"target": workload.name, "type": "strategic", "patch": pod_patch(workload)})
    elif workload.variable != PATCHES and workload.host_aliases:
        names = [name for _, names in workload.host_aliases for name in names]
        why = message("kubespray.no-aliases", workload=workload.name, names=names)
        draft.block(why, message("kubespray.no-aliases-fix"), subject=(workload.key, "hostAliases"))
    elif workload.variable != PATCHES:
        draft.plan.settings[workload.variable] = Setting("Default", "Default")


def _add_patch(draft: Draft, patch: dict[str, Any]) -> None:
    """Each node writes its own patches, which may hold its own name or address."""
    shared = draft.cluster.facts.variables.records(PATCHES)
    draft.plan.settings[PATCHES] = _added(shared, [patch])
    for host, node in draft.cluster.nodes.items():
        if (own := node.variables.records(PATCHES)) != shared:
            draft.plan.host_settings.setdefault(host, {})[PATCHES] = _added(own, [patch])


def _added(theirs: list[Any], planned: list[Any]) -> Setting:
    return Setting([*theirs, *planned], planned)


def _name_upstreams(draft: Draft) -> None:
    """Then no DNS server reads the kubelet's resolvConf file, and the cluster's own address in it does no harm."""
    facts = draft.cluster.facts
    is_operators = any(read_upstreams(node.variables) for node in draft.cluster.nodes.values())
    if is_operators or UPSTREAMS in facts.variables.forced:
        return
    if by_hand := _named_by_hand(draft):
        _carry(draft, by_hand)
        return
    blamed = (kubelet_file(draft.cluster.nodes[blame.subject]).path for blame in draft.blames("file", "installed"))
    if all(path == OWN_RESOLV_CONF for path in blamed):
        return  # where the operator names noloop.dns's file, writing it is the whole fix, now and at the next run
    servers = _already_named(draft) if draft.cluster.absent else draft.forecast.agreed_upstreams[:MAX_UPSTREAMS]
    if servers:
        draft.plan.settings[UPSTREAMS] = Setting(list(servers), list(servers))
        point_default_forwards(draft, servers)


def _named_by_hand(draft: Draft) -> tuple[str, ...]:
    """The operator's own servers in a Corefile. Once they are carried over, the export knows them too."""
    forecast, cluster = draft.forecast, draft.cluster
    named = named_upstreams(forecast.now.state.servers)
    if not named or named == draft.exported_upstreams:
        return draft.exported_upstreams if carries_operators_pin(draft.with_export) else ()
    is_marked = any(KEPT_MARK.split("\n")[0] in server.text for server in cluster.servers)
    agreed = forecast.agreed_upstreams
    orders = (agreed, tuple(sorted(agreed, key=is_public)) if cluster.facts.settings.repairs else agreed)
    is_planned = named in orders and not is_marked
    return () if is_planned or forecast.installer.rendered_from_plan(cluster.facts, cluster.servers) else named


def _carry(draft: Draft, servers: tuple[str, ...]) -> None:
    """The plan has Kubespray run, which would drop them. A comment tells its Corefile from a planned one."""
    forecast, cluster, variables = draft.forecast, draft.cluster, draft.cluster.facts.variables
    is_due = any(moment == "installed" and finding.fatal for moment, finding in draft.first_verdict)
    fits = all(
        target.scheme == "dns"
        and not why_unusable(target.host, cluster.facts.network)
        and not forecast.sends_back(target.host, cluster.lead.name, forecast.outside_names)
        for target in map(parse_target, servers)
    )
    if not (is_due and fits):
        return
    draft.plan.settings[UPSTREAMS] = Setting(list(servers), list(servers))
    if policy := named_policy(forecast.now.state.servers):
        _set_policy(draft, policy)
    if _COREDNS_LINES not in variables.forced:
        _add_lines(draft, _COREDNS_LINES, KEPT_MARK)
    point_default_forwards(draft, servers, keep_named=True)
    planned = forecast.installer.servers(cluster, draft.plan)
    if forecast.installer.rendered_from_plan(cluster.facts, planned):  # no longer to be told from a planned one
        last = next(server for server in reversed(planned) if server.key in draft.plan.corefiles)
        draft.plan.corefiles[last.key] = f"{last.text.rstrip()}\n{KEPT_MARK}\n"


def _ask_site_first(draft: Draft) -> None:
    """On request. The order of the operator's own servers stands."""
    blamed = {(blame.subject, blame.forward) for blame in draft.blames("order", "installed")}
    for server in draft.forecast.installed.state.servers:
        for index, forward in enumerate(server.router.forwards):
            targets = site_first(draft, forward) if forward.is_default and (server.key, index) in blamed else []
            moves = targets != list(forward.targets)
            if not targets or (moves and (_named_by_hand(draft) or UPSTREAMS in draft.cluster.facts.variables.forced)):
                continue
            if _set_policy(draft, "sequential") and moves:
                draft.plan.settings[UPSTREAMS] = Setting(targets, targets)


def _set_policy(draft: Draft, policy: str) -> bool:
    """False if the operator's settings leave no place for it."""
    variables = draft.cluster.facts.variables
    options = variables.mapping(FORWARD_OPTIONS)
    if "policy" in options or FORWARD_OPTIONS in variables.forced:
        return options.get("policy") == policy
    draft.plan.settings[FORWARD_OPTIONS] = Setting({**options, "policy": policy}, {"policy": policy})
    return True


def _add_lines(draft: Draft, name: str, lines: str) -> None:
    draft.plan.settings[name] = Setting(f"{draft.cluster.facts.variables.text(name)}\n{lines}".lstrip(), lines)


def _already_named(draft: Draft) -> tuple[str, ...]:
    """On partial evidence the value stays as it is: Kubespray would otherwise render the loop again."""
    server = draft.forecast.now.state.coredns
    forwards = (
        [forward for forward in server.router.forwards if forward.is_default] if server and server.config_map else []
    )
    named = draft.exported_upstreams or tuple(word for forward in forwards for word in forward.targets)
    servers = plain_servers(named)
    usable = len(servers) == len(named) and not any(
        why_unusable(address, draft.cluster.facts.network) for address in servers
    )
    return servers if usable else ()


def _keep_leased_servers(draft: Draft) -> None:
    """Kubespray's list would hold only the cluster and a local stub, and the host would resolve nothing."""
    for blame in draft.blames("host", "installed"):
        node = draft.cluster.nodes[blame.subject]
        dhclient = node.manager("dhclient")  # its leases follow the network, where the host's files follow the repair
        leased = [upstream["address"] for upstream in dhclient["upstreams"]] if dhclient else []
        usable = [address for address in leased if not why_unusable(address, draft.cluster.facts.network)]
        upstreams = usable or list(draft.forecast.upstreams(node.name))
        if loses_leased_servers(node) and upstreams and not node.variables.boolean("disable_host_nameservers"):
            setting = _added(list(node.variables.addresses("nameservers")), upstreams)
            draft.plan.host_settings.setdefault(node.name, {})["nameservers"] = setting


def _forward_nothing(draft: Draft) -> None:
    options = draft.cluster.facts.variables.mapping(FORWARD_OPTIONS)
    draft.plan.settings[FORWARD_OPTIONS] = Setting({**options, "except": "."}, {"except": "."})
    for program, name in ADDITIONAL_LINES.items():
        if has(build_of(pinned_image(program, draft.cluster.facts.variables)), "template"):
            _add_lines(draft, name, _REFUSE_ROOT)


def _unshadow(draft: Draft) -> None:
    """A zone for each hidden name. The domain itself can't be one: it would take the Services with it."""
    facts = draft.cluster.facts
    names = sorted({blame.detail for blame in draft.blames("shadow", "installed")} - {facts.domain})
    if names and facts.settings.unshadow:
        named = draft.plan.variables(facts.variables).words(UPSTREAMS)
        zone = {"zones": names, "nameservers": named or [ETC_RESOLV_CONF], "cache": 30}
        variable = "coredns_external_zones"
        draft.plan.settings[variable] = _added(facts.variables.records(variable), [zone])
