"""Run one cluster, compare the collection's verdict with the wire, repair it, and run it again."""

import ipaddress
import re
from dataclasses import dataclass, field

from tests.differential import cluster as c
from tests.differential import files, product, wire
from tests.differential.stage import StartError

MISSED_LOOP, FALSE_ALARM, FAILED_REPAIR = "missed loop", "false alarm", "failed repair"


@dataclass
class Outcome:
    truth: wire.Truth
    codes: list[str] = field(default_factory=list)  # of the collection's errors
    repaired: bool = False
    advised: bool = False  # it was rightly refused at first, and repaired once the operator had answered
    disagreement: str = ""
    detail: str = ""


def judge(stage, cluster, run_collection=product.in_process) -> Outcome:
    corefiles = prepare(stage, cluster)
    truth = _truth(stage, cluster, corefiles)
    run = run_collection(stage, cluster, corefiles, {})
    # A cycle on the wire is proof, but its absence isn't quite: CoreDNS skips an upstream that it has marked as down.
    if _loops_now(run) and not truth.loop:
        truth = _truth(stage, cluster, prepare(stage, cluster))
        run = run_collection(stage, cluster, corefiles, {})
    outcome = Outcome(truth, sorted({error["code"] for error in run.errors}))
    outcome.disagreement, outcome.detail = _compare(cluster, truth, run)
    if not outcome.disagreement and (run.errors or truth.unresolved):
        outcome.detail = _repair(stage, cluster, run, run_collection, outcome)
        outcome.disagreement, outcome.repaired = (FAILED_REPAIR, False) if outcome.detail else ("", True)
    return outcome


def prepare(stage, cluster):
    """Write the nodes' files, and return the Corefiles."""
    for index in range(len(cluster["nodes"])):
        files.write_node(stage.roots[index], cluster, index)
    return files.corefiles(cluster)


def _truth(stage, cluster, corefiles):
    """`loop` would end CoreDNS in the middle of the measurement. A repaired cluster runs with it."""
    return _run(stage, cluster, {name: re.sub(r"(?m)^ *loop\n", "", text) for name, text in corefiles.items()})


def _loops_now(run):
    return [error for error in run.errors if error["code"] == "forward-loop" and "now" in error["moments"]]


def _run(stage, cluster, corefiles):
    try:
        stage.start(cluster, corefiles)
        return wire.observe(stage, cluster)
    finally:
        stage.stop()


def _compare(cluster, truth, run):
    loops = _loops_now(run)
    if truth.loop and not loops:
        return MISSED_LOOP, _describe(truth)
    if loops and not truth.loop:
        return FALSE_ALARM, loops[0]["message"]
    if run.errors and not (truth.loop or truth.unresolved or _has_latent_fault(cluster)):
        return FALSE_ALARM, run.errors[0]["message"]
    if run.changed and not run.errors:
        return FALSE_ALARM, "a cluster without an error was changed"
    return "", ""


def _repair(stage, cluster, run, run_collection, outcome):
    """Return what is wrong after the repair, or ""."""
    variables = _operators_answer(cluster, run.refusals)
    if variables:
        outcome.advised = True
        run = run_collection(stage, cluster, run.corefiles, variables)
    if run.refusals:
        return f"refused: {run.refusals[0]['message']}"
    try:
        truth = _run(stage, cluster, run.corefiles)
    except StartError as error:
        return str(error)
    if truth.loop or truth.unresolved:
        return _describe(truth)
    again = run_collection(stage, cluster, run.corefiles, variables)
    if again.errors:
        return f"a second run finds: {again.errors[0]['message']}"
    return "a second run changes more" if again.changed else ""


def _operators_answer(cluster, refusals):
    """Return the variables that settle a refusal, but only if the cluster gives cause for it."""
    variables, codes = {}, {error["code"] for error in refusals}
    ends = [_ends(cluster, index, node["resolv_conf"]) for index, node in enumerate(cluster["nodes"])]
    usable = {address for version in c.versions(cluster) for address in c.OUTSIDE[version]}
    if "no-upstream" in codes and not all(servers & usable for servers in ends):
        variables["upstream_dns_servers"] = list(c.OUTSIDE[c.versions(cluster)[0]][:2])
    if "bootstrap-deadlock" in codes and not all(servers - c.INSIDE for servers in ends):
        variables["noloop_accept"] = ["bootstrap-deadlock"]  # the cure is on the host, which the collection leaves be
    return variables


def _describe(truth):
    return f"a name in {truth.zone} goes {' -> '.join(truth.loop)}" if truth.loop else truth.unresolved[0]


def _has_latent_fault(cluster):
    """Faults that a running cluster hides: a server that pods can't use beside good ones, or no way to boot."""
    blocks = [*cluster["coredns"], *cluster.get("node_cache", [])]
    named = {c.split_server(server)[0] for block in blocks for server in block["to"] if server != c.POD_FILE}
    if any(_version(address) not in c.versions(cluster) for address in named if not c.is_local(address)):
        return True
    for index, node in enumerate(cluster["nodes"]):
        file = node.get("kubelet_file", node["resolv_conf"])
        servers = node["resolvers"][0]["forwards"]["."] if file == "resolved" else file[:3]
        if any(c.is_local(server) or _version(server) not in c.versions(cluster) for server in servers):
            return True
        if not all(_ends(cluster, index, asked) - c.INSIDE for asked in (servers, node["resolv_conf"][:3])):
            return True
    return False


def _ends(cluster, index, servers):
    """Return the servers at which an outside name leaves the nodes' resolvers."""
    pending, ends = [(index, server) for server in servers], set()
    for asker, server in pending:
        found = [
            (owner, resolver)
            for owner, node in enumerate(cluster["nodes"])
            for resolver in node.get("resolvers", [])
            if server in c.listeners(owner, resolver) and (owner == asker or not c.is_local(c.split_server(server)[0]))
        ]
        if not found:
            ends.add(server)
        for owner, resolver in found:
            pending += [(owner, further) for further in resolver["forwards"]["."] if (owner, further) not in pending]
    return ends


def _version(address):
    return ipaddress.ip_address(address).version
