"""Judge whether the cluster is as planned and its DNS answers, and decide what a failure undoes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ...module_utils.dns.client import ProbeResult
from ...module_utils.repair.protocol import JournalState, ServerState, Stopped
from ..model.addresses import parse_address
from ..model.findings import listing
from .orders import NodeOrders, Orders
from .state import FaultKind, HostProgress, Repair

_PODS_ASKED = 20
_UNHEALTHY = "Cluster DNS is not healthy."
_TOO_EARLY = "no node takes a CoreDNS pod yet, so no query was sent; run noloop.dns.verify once one does"
_NO_ASKER = (
    "not verified, as there is no node to send a query from: that cluster DNS answers, for inside names, outside names"
    " and those in noloop_expect. Only objects and pods were checked. noloop.dns.verify with an inventory does the rest"
)
_SILENT = {"timeout", "unreachable"}

Faults = dict[FaultKind, list[str]]
Probe = Callable[[list[str], list[str]], list[ProbeResult] | Stopped]  # asks these servers for these names


@dataclass
class Answers:
    """What one round of queries shows."""

    faults: Faults = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    resolved: bool = False


def is_due(repair: Repair) -> bool:
    """Whether there is anything to verify, if only files."""
    scope = repair.scope
    return "verify" in scope.parts and not repair.stop and not (scope.check_mode and scope.changes)


def asks_cluster(repair: Repair) -> bool:
    return is_due(repair) and bool(repair.reachable) and (repair.scope.settings.verify or not repair.scope.changes)


def journals(cluster: JournalState | None, hosts: list[HostProgress]) -> list[JournalState]:
    return [found for found in (cluster, *(host.found for host in hosts)) if found]


def wants_baseline(repair: Repair, hosts: list[HostProgress]) -> bool:
    """In the middle of an earlier run's change, what DNS does now says nothing of the state before it."""
    resumed = any(journal["unverified"] for journal in journals(repair.cluster.found, hosts))
    changes = repair.scope.changes and repair.schedule.acts
    return asks_cluster(repair) and changes and not resumed and not repair.health.broken_before


def names_to_resolve(repair: Repair, orders: Orders) -> dict[FaultKind, str]:
    outside = repair.scope.settings.verify_name or orders["outside_name"]
    return {"inside": orders["inside_name"], "outside": outside} if outside else {"inside": orders["inside_name"]}


def _cannot_start(repair: Repair, orders: Orders, servers: list[ServerState]) -> bool:
    """Right after `kubeadm init` no node takes a pod until there is a network plugin, which is not ours to mend."""
    frees_nodes = orders["idle"] or any(item["role"] == "occm" for item in orders["objects"])
    waiting = all(server["troubles"] and not server["scheduled"] for server in servers)
    return repair.scope.changes and bool(servers) and waiting and not frees_nodes


def pod_faults(repair: Repair, orders: Orders, servers: list[ServerState]) -> list[str]:
    return [
        f"{server['name']}: {', '.join(server['troubles'][:3]) or 'it has no pod'}"
        for server in ([] if _cannot_start(repair, orders, servers) else servers)
        if not server["addresses"] or any("Unschedulable" not in trouble for trouble in server["troubles"])
    ]


def ask(repair: Repair, orders: Orders, probe: Probe, asker: NodeOrders | None, may_excuse: bool) -> Answers:
    seen, names, host = repair.health.seen["servers"], names_to_resolve(repair, orders), repair.access.query_host
    troubles = pod_faults(repair, orders, seen)
    pods_unwell: Faults = {"pods": troubles} if troubles else {}
    if _cannot_start(repair, orders, seen):
        return Answers(notes=[_TOO_EARLY])
    if not host:
        return Answers(pods_unwell, [_NO_ASKER])
    pods = {address: f"pod {name}" for server in seen for name, address in server["addresses"].items() if address}
    servers = {**dict(list(pods.items())[:_PODS_ASKED]), **dict.fromkeys(orders["cluster_dns"], "")}
    if not servers:
        return Answers({**pods_unwell, "inside": ["there is no DNS server to ask"]})
    replies = probe(list(servers), list(names.values()))
    if not isinstance(replies, list):
        repair.stop = repair.stop or "error"
        return Answers({**pods_unwell, "inside": [f"no query could be sent from {host}: {replies['stopped']}"]})

    answers = Answers()
    for address, title in servers.items():
        own = [reply for reply in replies if reply["server"] == address]
        if title and orders["cluster_dns"] and {reply["status"] for reply in own} <= _SILENT:
            continue  # a network policy may keep nodes from pods; the Service's address decides
        for kind, name in names.items():
            statuses = [reply["status"] for reply in own if reply["name"] == name]
            if "answer" not in statuses:
                text = f"{title or address} does not resolve {name} ({', '.join(statuses[:1])})"
                answers.faults.setdefault(kind, []).append(text)
    if may_excuse and list(answers.faults) == ["outside"] and _is_bad_guess(repair, orders, probe, asker, replies):
        answers = Answers(notes=[f"{names.pop('outside')} says nothing about cluster DNS here, as it never resolved"])
    if not answers.faults:
        answers.resolved = True
        answers.notes.append(f"cluster DNS resolves {' and '.join(names.values())}, asked from {host}")
        if "outside" not in names and not orders["air_gapped"]:
            answers.notes.append("no outside name was checked; give one in noloop_verify_name")
    return replace(answers, faults=pods_unwell | answers.faults)


def _is_bad_guess(
    repair: Repair, orders: Orders, probe: Probe, asker: NodeOrders | None, replies: list[ProbeResult]
) -> bool:
    """The plan's outside name is that of a registry or of Keystone, which a proxy or a mirror may stand in for."""
    before, name = repair.health.faults_before, orders["outside_name"]
    if repair.scope.settings.verify_name or (before is not None and "outside" not in before):
        return False
    if before and {reply["status"] for reply in replies if reply["name"] == name} == {"nxdomain"}:
        return True
    known = dict.fromkeys([*asker["own_nameservers"][:3], *asker["nameservers"][:3]] if asker else [])
    others = [server for server in known if server not in orders["cluster_dns"]]
    control = probe(others, [name]) if others else []
    heard = control if isinstance(control, list) else []
    return any(map(_denies, heard)) and all(reply["status"] != "answer" for reply in heard)


def _denies(reply: ProbeResult) -> bool:
    """Silence proves nothing, and a local stub also fails when its upstream is silent."""
    address = parse_address(reply["server"])
    is_remote = address is not None and not address.is_loopback
    return reply["status"] in ("nxdomain", "nodata") or (is_remote and reply["status"] in ("servfail", "refused"))


def note_baseline(repair: Repair, answers: Answers) -> None:
    if repair.stop:
        repair.failures.append(repair.halt("verification", "; ".join(answers.faults["inside"])))
    repair.health.faults_before = list(answers.faults)
    repair.health.broken_before |= "inside" in answers.faults


def judge(repair: Repair, answers: Answers, lacking: list[str]) -> None:
    """Only a kind of fault that DNS didn't show before is the change's doing."""
    health, found = repair.health, [text for texts in answers.faults.values() for text in texts]
    repair.notes += answers.notes
    health.answered |= answers.resolved
    health.serves = answers.resolved or list(answers.faults) == ["outside"]
    if faults := lacking + health.seen["differences"] + found:
        health.found_wanting = not repair.stop  # or else no query could be sent
        is_new = bool(set(answers.faults) - set(health.faults_before or []))
        repair.failures.append(f"verification failed: {repair.halt('verification', '; '.join(faults), is_new)}")
        uncured = (
            "Cluster DNS answers, but the cure is not in place." if answers.resolved else "The cure is not in place."
        )
        health.verdict = _UNHEALTHY if found else uncured
    else:
        health.verified = not repair.stop


def judge_files(repair: Repair, lacking: list[str]) -> None:
    """With no cluster to ask, the files are all that there is to verify."""
    faults = lacking + ([repair.access.api_down] if repair.access.api_down and not repair.scope.changes else [])
    repair.health.found_wanting, repair.health.verified = bool(lacking), not faults
    if faults:
        repair.failures.append(f"verification failed: {repair.halt('verification', '; '.join(faults))}")
    elif not repair.access.kubeconfig:
        repair.notes.append("no running cluster was found, so no query was sent")


def lacking(repair: Repair, hosts: list[HostProgress], has_errors: bool) -> list[str]:
    """What a verification on its own finds undone. After a change, the steps themselves have told."""
    if repair.scope.changes:
        return []
    found = by_text({host.name: _lacks(host) for host in hosts}, "{text} on {hosts}")
    if repair.cluster.found and repair.cluster.found["unfinished"]:
        found.append("an earlier run left steps in the cluster unfinished")
    return found or (["the errors above are not repaired"] if has_errors else [])


def _lacks(host: HostProgress) -> list[str]:
    if host.has_steps:
        return [f"{file['path']} is not as planned" for file in host.files] or ["a restart is pending"]
    return ["an earlier run is unfinished"] if host.says("unfinished") else []


def by_text(texts: dict[str, list[str]], form: str = "{hosts}: {text}") -> list[str]:
    """Each text once, with a listing of the hosts that have it."""
    hosts: dict[str, list[str]] = {}
    for host, own in texts.items():
        for text in own:
            hosts.setdefault(text, []).append(host)
    return [form.format(text=text, hosts=listing(names)) for text, names in hosts.items()]


def start_undo(repair: Repair, hosts: list[HostProgress]) -> bool:
    """After a step that did harm: choose the hosts that go back. False if nothing is undone."""
    health = repair.health
    if repair.undo or repair.scope.check_mode:
        return False
    if repair.stop != "gate":
        if health.faults_before and health.verdict == _UNHEALTHY:
            health.verdict += " It was not before this run either, so the change was kept."
        return False
    if any(host.failed_gate for host in hosts):
        # Nodes that came back well stay. Those still waiting must not meet the change at their next boot.
        going = {host.name for host in hosts if host.written and (host.failed_gate or host.status == "pending")}
    elif not repair.schedule.acts:
        return False
    elif health.broken_before:
        health.verdict += " The change was kept, since the state before it was broken too."
        return False
    else:
        going = {host.name for host in hosts if host.takes_part}
    for host in hosts:
        host.takes_part, host.written = host.name in going and not host.lost, False
    repair.undo, repair.stop, health.verdict = "latest", "", ""
    return True
