"""port-conflict is found exactly where a real CoreDNS can't bind beside a real dnsmasq or unbound."""

import json
import shlex
import sys

import pytest

from tests.cases import product
from tests.cases.fleet import Fleet
from tests.lab.ansible import REPOSITORY
from tests.lab.network import Lab
from tests.lab.process import wait_for
from tests.lab.tools import tool

CACHE = "169.254.20.10"
COREFILE = f".:53 {{\n bind {CACHE}\n forward . 10.96.0.10\n}}\n"
UNBOUND = 'server:\n username: ""\n directory: ""\n chroot: ""\n pidfile: ""\n use-syslog: no\n verbosity: 1\n'
DAEMONS = [
    ("dnsmasq", ""),
    ("dnsmasq", "listen-address=127.0.0.1\n"),
    ("dnsmasq", "listen-address=127.0.0.1\nbind-interfaces\n"),
    ("unbound", f"{UNBOUND} interface: 0.0.0.0\n"),
    ("unbound", f"{UNBOUND} interface: 0.0.0.0\n so-reuseport: no\n"),
]


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        lab.add_hub_address(CACHE)
        yield lab


@pytest.mark.parametrize(("program", "settings"), DAEMONS, ids=range(len(DAEMONS)))
def test_the_audit_predicts_whether_the_cache_starts(lab, tmp_path, program, settings):
    own = {"dnsmasq": "/etc/dnsmasq.d/own.conf", "unbound": "/etc/unbound/unbound.conf.d/local.conf"}[program]
    node = {"is": ["debian", program, "kubeadm"], "files": {own: settings}}
    fleet = Fleet(tmp_path, {"hosts": {"cp1": node}, "manifests": [{"object": "node-cache", "corefile": COREFILE}]})
    path = f"{fleet.root('cp1')}{own}"
    (tmp_path / "Corefile").write_text(COREFILE)
    arguments = ["-d", "--no-resolv", f"--conf-file={path}"] if program == "dnsmasq" else ["-d", "-c", path]

    with lab.hub.spawn(tool(program), *arguments) as daemon:
        daemon.wait_for_log("started" if program == "dnsmasq" else "start of service")
        with lab.hub.spawn(tool("coredns"), "-conf", tmp_path / "Corefile") as cache:
            wait_for(lambda: "CoreDNS-" in cache.log or not cache.running, "CoreDNS to start or to fail")
            is_refused = "address already in use" in cache.log
            assert is_refused or cache.running, cache.log

    assert ("port-conflict" in product.audit(fleet.inputs()).codes()) == is_refused


def test_the_kernels_listeners_are_read_with_their_program(lab):
    script = """
import json, socket
from plugins.module_utils.node import machine, sockets
held = [socket.create_server(("127.0.0.1", 8080)), socket.create_server(("::", 9254), family=socket.AF_INET6)]
held += [socket.create_connection(("127.0.0.1", 8080)), socket.socket(type=socket.SOCK_DGRAM)]
held[-1].bind(("0.0.0.0", 5300))
print(json.dumps([list(found.values())[:4] for found in sockets.open_now(machine.processes())]))
"""
    found = json.loads(lab.hub.sh(f"cd {REPOSITORY} && {sys.executable} -c {shlex.quote(script)}"))

    assert [row[:3] for row in found] == [["*", 5300, "udp"], ["*", 9254, "tcp"], ["127.0.0.1", 8080, "tcp"]]
    assert all(row[3].startswith("python") for row in found)
