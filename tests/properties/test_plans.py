"""What holds for every plan, on generated clusters."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.cases import product
from tests.cases.fleet import Fleet

GOOD = ["198.51.100.53", "198.51.100.54", "203.0.113.53"]
BAD = [
    "127.0.0.1",
    "127.0.0.53",
    "::1",
    "10.96.0.10",
    "10.233.0.3",
    "169.254.25.10",
    "192.0.2.11",
    "192.0.2.12",
    "fe80::1",
]
UPLINK = "/run/systemd/resolve/resolv.conf"
RESOLVERS = [["plain"], ["resolved"], ["nm"], ["nm-dnsmasq"], ["dnsmasq"], ["unbound", "resolvconf"]]
quick = settings(
    max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


def servers(bad):
    return st.tuples(st.lists(st.sampled_from(GOOD), min_size=1, max_size=2, unique=True), bad).flatmap(
        lambda both: st.permutations(both[0] + both[1])
    )


def corefile(targets):
    kubernetes = "    kubernetes cluster.local in-addr.arpa {\n        fallthrough in-addr.arpa\n    }\n"
    return f".:53 {{\n{kubernetes}    forward . {' '.join(targets)}\n}}\n"


@st.composite
def hosts(draw, installer):
    host = {
        "is": [draw(st.sampled_from(["ubuntu", "debian", "rocky"])), *draw(st.sampled_from(RESOLVERS))],
        "dns": draw(servers(st.lists(st.sampled_from(BAD), max_size=1))),
        "resolv_conf": draw(st.sampled_from(["/etc/resolv.conf", UPLINK, "/missing"])),
        "files": {},
    }
    if "dnsmasq" in host["is"] and draw(st.booleans()):
        host["dns"] = [
            *host["dns"],
            f"/{draw(st.sampled_from(['cluster.local', 'lab.example', '10.in-addr.arpa']))}/10.96.0.10",
        ]
    if installer == "rke2":
        host["files"]["/etc/rancher/rke2/config.yaml"] = draw(
            st.sampled_from(["token: x\n", f"resolv-conf: {UPLINK}\n"])
        )
    elif draw(st.integers(0, 3)):
        host["is"].append(installer)
    return host


@st.composite
def clusters(draw, installers=("kubeadm", "kubespray", "rke2")):
    installer = draw(st.sampled_from(installers))
    names = ["cp1", "w1", "w2"][: draw(st.integers(1, 3))]
    targets = draw(
        st.just(["/etc/resolv.conf"]) | st.lists(st.sampled_from(GOOD + BAD), min_size=1, max_size=3, unique=True)
    )
    variables = {"noloop_installer": installer, "enable_nodelocaldns": installer == "kubespray" and draw(st.booleans())}
    if not draw(st.integers(0, 5)):
        variables["upstream_dns_servers"] = draw(st.lists(st.sampled_from(GOOD), min_size=1, max_size=2, unique=True))
    manifests = [{"object": "coredns", "corefile": corefile(targets)}]
    return {"hosts": {name: draw(hosts(installer)) for name in names}, "vars": variables, "manifests": manifests}


@st.composite
def healthy_clusters(draw):
    layouts = st.sampled_from([("plain", "/etc/resolv.conf"), ("nm", "/etc/resolv.conf"), ("resolved", UPLINK)])
    fleet = {}
    for name in ["cp1", "w1", "w2"][: draw(st.integers(1, 3))]:
        resolver, path = draw(layouts)
        fleet[name] = {"is": ["debian", resolver, "kubeadm"], "dns": draw(servers(st.just([]))), "resolv_conf": path}
    shared = [address for address in GOOD if all(address in host["dns"] for host in fleet.values())]
    targets = draw(st.sampled_from([["/etc/resolv.conf"], *([shared] if shared else [])]))
    return {"hosts": fleet, "manifests": [{"object": "coredns", "corefile": corefile(targets)}]}


@contextmanager
def laid_out(case):
    with tempfile.TemporaryDirectory() as folder:
        yield Fleet(Path(folder), case)


def carry_out(fleet):
    """Write the nodes' files, take the planned Corefile for the cluster's, and commit the exported variables."""
    inputs = fleet.inputs()
    run = fleet.in_process("cluster")
    if not run.passed:
        assert run.report["refused"], run.log
        return None
    shared, own = product.exported(inputs)
    fleet.variables |= shared
    fleet.case = fleet.case | {
        "hosts": {name: host | {"vars": own.get(name, {})} for name, host in fleet.hosts.items()}
    }
    fleet.use_manifests([{"object": "coredns", "corefile": run.outputs["Corefile"]}])
    return run


@quick
@given(clusters())
def test_a_plan_checks_clean_once_it_is_carried_out_changes_nothing_the_second_time_and_rolls_back(case):
    with laid_out(case) as fleet:
        before = fleet.contents()
        first = carry_out(fleet)
        if first is None:
            assert fleet.contents() == before
            return
        audit = fleet.in_process("audit")
        assert audit.passed, audit.report["findings"]
        settled = fleet.contents()
        second = fleet.in_process("cluster")
        assert fleet.contents() == settled
        assert second.outputs["Corefile"] == first.outputs["Corefile"]
        assert second.report["plan"]["kubespray"] == first.report["plan"]["kubespray"]
        assert not any(host["restart"] for host in second.report["plan"]["hosts"].values())
        assert fleet.in_process("rollback").passed
        assert fleet.contents() == before


@quick
@given(clusters(), st.randoms(use_true_random=False))
def test_the_order_of_hosts_does_not_matter(case, random):
    with laid_out(case) as fleet:
        orders = list(case["hosts"]), random.sample(list(case["hosts"]), len(case["hosts"]))
        one, other = (product.audit(fleet.inputs(order)) for order in orders)
        assert one.outputs and one == other


@quick
@given(healthy_clusters())
def test_a_clean_cluster_gets_an_empty_plan(case):
    with laid_out(case) as fleet:
        run = fleet.in_process("audit")
        assert run.report["findings"] == run.report["changes"] == []
        assert run.outputs == {"Corefile": case["manifests"][0]["corefile"]}
