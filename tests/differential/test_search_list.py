"""The stub resolver of `resolve`, beside glibc's. Its server is a CoreDNS that logs each question."""

import re
import sys

import pytest

from plugins.module_utils.formats.resolv_conf import candidates
from plugins.plugin_utils.trace.clients.client import NODE
from plugins.plugin_utils.trace.clients.special_names import has_left
from plugins.plugin_utils.trace.trace import trace
from tests.cases import product
from tests.differential import cluster as c
from tests.differential import files
from tests.differential.product import graph_of
from tests.lab.tools import tool

DNS, OUTSIDE = c.CLUSTER_DNS[4], c.OUTSIDE[4][0]
CLUSTER = {"nodes": [{"resolv_conf": [DNS], "kubelet_file": [OUTSIDE]}], "coredns": []}
COREFILE = """. {
    log . "asked {name} {type}"
    template IN ANY fails.example {
        rcode SERVFAIL
    }
    template IN ANY refuses.example {
        rcode REFUSED
    }
    template IN A a.example {
        match ^(both|db[.]eu)[.]a[.]example[.]$
        answer "{{ .Name }} 60 IN A 192.0.2.1"
        fallthrough
    }
    template IN A b.example {
        match ^(both|late|empty|x[.]y)[.]b[.]example[.]$
        answer "{{ .Name }} 60 IN A 192.0.2.2"
        fallthrough
    }
    template IN A . {
        match ^(both|db[.]eu|alone|six)[.]$
        answer "{{ .Name }} 60 IN A 192.0.2.3"
        fallthrough
    }
    template IN A a.example {
        match ^empty[.]
        fallthrough
    }
    template ANY ANY {
        rcode NXDOMAIN
    }
}
"""
HOSTS = "192.0.2.9 listed Late.a.example\n2001:db8::9 six\n"
NAMES = ["both", "both.", "late", "empty", "alone", "db.eu", "db.eu.", "x.y", "a.b.c.d.e.f", "none", "listed", "six"]
SEARCH = "search a.example b.example\n"
PLAIN = [
    "",
    SEARCH,
    "search b.example. a.example.\n",
    *(f"{SEARCH}options {option}\n" for option in ("ndots:0", "ndots:2", "ndots:5", "ndots:99", "no-tld-query")),
    f"{SEARCH}options ndots:5\noptions ndots:1\n",
    f"search lost.example\n{SEARCH}",
]
ODD = [
    f"{SEARCH}domain b.example\n",
    f"domain b.example\n{SEARCH}",
    "search fails.example b.example\n",
    "search refuses.example b.example\n",
]
_LOOK_UP = """
import socket, sys
for name in sys.argv[1:]:
    try:
        print(*sorted({one[4][0] for one in socket.getaddrinfo(name, None, socket.AF_INET)}))
    except socket.gaierror:
        print("-")
"""


@pytest.fixture(scope="module")
def server(stage):
    """On the outside server's address, another CoreDNS gives one answer to every name."""
    files.write_node(stage.roots[0], CLUSTER, 0)
    stage._route_pods((4,))
    outside = stage.lab.dir / "any.conf"
    outside.write_text(f'. {{\nbind {OUTSIDE}\ntemplate IN A {{\nanswer "{{{{ .Name }}}} IN A 192.0.2.80"\n}}\n}}\n')
    with stage.lab.hub.spawn(tool("coredns"), "-conf", outside) as daemon:
        daemon.wait_for_log("CoreDNS-")
        yield stage.start_alone(COREFILE)
    stage.stop()


def compare(stage, conf, names):
    """What glibc finds for each name, what we predict, and the topology."""
    for name, text in (("resolv.conf", conf), ("hosts", HOSTS), ("nsswitch.conf", "hosts: files dns\n")):
        (stage.roots[0] / "etc" / name).write_text(text)
    script = 'hostname node0; exec "$@"'
    done = stage.nodes[0].run("unshare", "--uts", "sh", "-ec", script, "sh", sys.executable, "-ISc", _LOOK_UP, *names)
    host = product.read_host(c.node_name(0), stage.roots[0], {}, True)
    topology = graph_of(product.gather([host], {}, files.objects_of(CLUSTER, {"coredns": COREFILE})))
    predicted = [
        {"192.0.2.80" if has_left(path) else " ".join(path.addresses) or "-" for path in paths}
        for paths in (trace(topology, NODE, name) for name in names)
    ]
    return done.stdout.splitlines(), predicted, topology


@pytest.mark.parametrize("lines", PLAIN + ODD)
def test_glibc_finds_what_we_predict(stage, server, lines):
    found, predicted, _ = compare(stage, f"nameserver {DNS}\n{lines}", NAMES)
    assert dict(zip(NAMES, predicted, strict=True)) == {name: {one} for name, one in zip(NAMES, found, strict=True)}


@pytest.mark.parametrize("lines", PLAIN)
def test_glibc_asks_for_the_same_names_in_the_same_order(stage, server, lines):
    names, before = ["none", "none.", "no.ne", "a.b.c.d.e", "a.b.c.d.e.f"], len(server.daemon.log)
    *_, topology = compare(stage, f"nameserver {DNS}\n{lines}", [*names, "the.end."])
    asked = re.findall(r"asked (\S+)\. A", server.daemon.log[before:].partition("asked the.end.")[0])
    conf = topology.hosts[c.node_name(0)].host_file.conf
    assert asked == [one for name in names for one in candidates(name, conf)]


def test_a_failure_goes_to_the_next_server_and_a_missing_name_does_not(stage, server):
    names = ["a.fails.example.", "a.refuses.example.", "none.", "alone."]
    found, predicted, _ = compare(stage, f"nameserver {DNS}\nnameserver {OUTSIDE}\n", names)
    assert found == ["192.0.2.80", "192.0.2.80", "-", "192.0.2.3"]
    assert predicted == [{one} for one in found]


def test_with_rotate_either_server_may_be_first(stage, server):
    found, predicted, _ = compare(stage, f"nameserver {DNS}\nnameserver {OUTSIDE}\noptions rotate\n", ["alone."] * 4)
    assert set(found) == predicted[0] == {"192.0.2.3", "192.0.2.80"}
