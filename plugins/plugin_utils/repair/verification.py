"""Check whether the cluster is as planned and its DNS answers, and decide what a failure undoes."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from ...module_utils.dns.client import SILENT
from ...module_utils.repair.protocol import JournalState, ServerState
from ..model.addresses import parse_address
from ..model.findings import listing
from ..model.measurements import Measurement, Probe, Sender, Server
from ..probes.orders import Send, measure, measure_from_anywhere
from ..probes.remote.choosing import BY_SOURCE
from ..report.sentences import render
from .lines import line
from .orders import NodeOrders, Orders
from .state import FaultKind, HostProgress, Repair

_PODS_ASKED = 20
_TOO_EARLY = "no node takes a CoreDNS pod yet, so no query was sent; run noloop.dns.verify once one does"
_NO_CLIENT = (
    "not verified, as there is no node to send a query from: that cluster DNS answers, for inside names, outside names"
    " and those in noloop_expect. Only objects and pods were checked. noloop.dns.verify with an inventory does the rest"
)

Faults = dict[FaultKind, list[str]]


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
    """Right after `kubeadm init` no node takes a pod until there is a network plugin, which no repair can fix."""
    frees_nodes = orders["idle"] or any(item["role"] == "occm" for item in orders["objects"])
    waiting = all(server["troubles"] and not server["scheduled"] for server in servers)
    return repair.scope.changes and bool(servers) and waiting and not frees_nodes


def pod_faults(repair: Repair, orders: Orders, servers: list[ServerState]) -> list[str]:
    return [
        f"{server['name']}: {', '.join(server['troubles'][:3]) or 'it has no pod'}"
        for server in ([] if _cannot_start(repair, orders, servers) else servers)
        if not server["addresses"] or any("Unschedulable" not in trouble for trouble in server["troubles"])
    ]


def ask(repair: Repair, orders: Orders, send: Send, node: NodeOrders | None, may_excuse: bool) -> Answers:
    """With no node to ask from, `send` is that of the tunnels."""
    seen, names, host = repair.health.seen["servers"], names_to_resolve(repair, orders), repair.access.query_host
    troubles = pod_faults(repair, orders, seen)
    pods_unwell: Faults = {"pods": troubles} if troubles else {}
    if _cannot_start(repair, orders, seen):
        return Answers(notes=[_TOO_EARLY])
    pods = [
        Server("dns-pod", address, pod=name)
        for server in seen
        for name, address in server["addresses"].items()
        if address
    ][:_PODS_ASKED]
    servers = [*(Server("service", address) for address in orders["cluster_dns"] if host), *pods]
    if not host:
        replies = [] if repair.scope.hosts else _through_tunnels(send, orders, pods, names.values())
        if not replies or any(reply.not_run for reply in replies):
            return Answers(pods_unwell, [_NO_CLIENT])
    elif not servers:
        return Answers({**pods_unwell, "inside": ["there is no DNS server to ask"]})
    else:
        sender = Sender("client", host, tuple(node["pods"])) if node and node["pods"] else Sender("node", host)
        replies = _measure(send, sender, servers, names.values())
    for unsent in (reply for reply in replies if reply.not_run not in ("", "bad-name")):
        repair.stop = repair.stop or "error"
        return Answers({**pods_unwell, "inside": [f"no query could be sent from {host}: {render(unsent.why_not_run)}"]})

    answers = Answers()
    for server in servers:
        own = [reply for reply in replies if reply.probe.server == server]
        if server.pod and orders["cluster_dns"] and all(reply.status in SILENT for reply in own):
            continue  # a network policy may allow only the Service's address, which then decides
        for kind, name in names.items():
            about = [reply for reply in own if reply.probe.name == name]
            if not any(reply.answers for reply in about):
                title = f"pod {server.pod}" if server.pod else server.address
                why = about[0].status or render(about[0].why_not_run)
                answers.faults.setdefault(kind, []).append(f"{title} does not resolve {name} ({why})")
    if may_excuse and list(answers.faults) == ["outside"] and _is_bad_guess(repair, orders, send, node, replies):
        answers = Answers(notes=[f"{names.pop('outside')} says nothing about cluster DNS here, as it never resolved"])
    if not answers.faults:
        answers.resolved = True
        origin = f"{host}, in the pod {replies[0].pod}" if replies[0].pod else host
        resolved = " and ".join(names.values())
        by_node = f"cluster DNS resolves {resolved}, asked from {origin}"
        answers.notes.append(by_node if host else line("verification.tunnelled", names=resolved))
        if "outside" not in names and not orders["air_gapped"]:
            answers.notes.append("no outside name was checked; give one in noloop_verify_name")
    return replace(answers, faults=pods_unwell | answers.faults)


def _probes(sender: Sender, servers: Iterable[Server], names: Iterable[str]) -> list[Probe]:
    questions = [(name, record_type) for name in names for record_type in ("A", "AAAA")]
    return [Probe(sender, server, name, "expect", (kind,)) for server in servers for name, kind in questions]


def _measure(send: Send, sender: Sender, servers: Iterable[Server], names: Iterable[str]) -> list[Measurement]:
    return measure_from_anywhere(_probes(sender, servers, names), send, Sender("node", sender.node))


def _through_tunnels(send: Send, orders: Orders, pods: list[Server], names: Collection[str]) -> list[Measurement]:
    coredns = next((server for server in orders["dns_servers"] if server["program"] == "coredns"), None)
    if coredns is None or set(BY_SOURCE).intersection(coredns["corefile"].split()):
        return []
    tunnels = {pod: Sender("tunnel", "", (f"{coredns['namespace']}/{pod.pod}",)) for pod in pods}
    return measure((probe for pod, tunnel in tunnels.items() for probe in _probes(tunnel, [pod], names)), send)


def _is_bad_guess(
    repair: Repair, orders: Orders, send: Send, node: NodeOrders | None, replies: list[Measurement]
) -> bool:
    """The plan's outside name is that of a registry or of Keystone, which a proxy or a mirror may stand in for."""
    before, name = repair.health.faults_before, orders["outside_name"]
    if repair.scope.settings.verify_name or (before is not None and "outside" not in before):
        return False
    if before and {reply.status for reply in replies if reply.probe.name == name} == {"nxdomain"}:
        return True
    known = dict.fromkeys([*node["own_nameservers"][:3], *node["nameservers"][:3]] if node else [])
    others = [Server("upstream", address) for address in known if address not in orders["cluster_dns"]]
    heard = _measure(send, Sender("node", repair.access.query_host), others, [name])
    return any(map(_denies, heard)) and not any(reply.answers for reply in heard)


def _denies(reply: Measurement) -> bool:
    """Silence proves nothing, and a local stub also fails when its upstream is silent."""
    address = parse_address(reply.probe.server.address)
    is_remote = address is not None and not address.is_loopback
    return reply.status in ("nxdomain", "nodata") or (is_remote and reply.status in ("servfail", "refused"))


def note_baseline(repair: Repair, answers: Answers) -> None:
    if repair.stop:
        repair.failures.append(repair.halt("verification", "; ".join(answers.faults["inside"])))
    repair.health.faults_before = list(answers.faults)
    repair.health.broken_before |= "inside" in answers.faults


def conclude(repair: Repair, answers: Answers, lacking: list[str]) -> None:
    """Only a kind of fault that DNS didn't show before is the change's doing."""
    health, found = repair.health, [text for texts in answers.faults.values() for text in texts]
    repair.notes += answers.notes
    health.answered |= answers.resolved
    health.serves = answers.resolved or list(answers.faults) == ["outside"]
    if faults := lacking + health.seen["differences"] + found:
        health.found_wanting = not repair.stop  # or else no query could be sent
        is_new = bool(set(answers.faults) - set(health.faults_before or []))
        repair.failures.append(f"verification failed: {repair.halt('verification', '; '.join(faults), is_new)}")
        lacks = "verification.answers-but-not-in-place" if answers.resolved else "verification.not-in-place"
        fails = "verification.unhealthy" if health.found_wanting else "verification.not-asked"
        health.verdict = line(fails if found else lacks)
    else:
        health.verified = not repair.stop


def conclude_from_files(repair: Repair, lacking: list[str]) -> None:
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
        if health.faults_before and health.verdict == line("verification.unhealthy"):
            health.verdict += " It was not before this run either, so the change was kept."
        return False
    if any(host.failed_gate for host in hosts):
        # Nodes that came back well stay. Those still waiting must not meet the change at their next boot.
        going = {host.name for host in hosts if host.written and (host.failed_gate or host.status == "pending")}
        repair.cluster.stays = repair.cluster.went_first  # its new pods may hold a file that the old Corefile loops on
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
