"""The stage, with outside servers that sign their answers, and askers on each pod's and node's network."""

import contextlib
import select
import socket
import time

import dns.message
import dns.rcode

from tests.differential import cluster as c
from tests.differential import files
from tests.differential.answers import world
from tests.differential.answers.bench import SILENCE
from tests.differential.stage import Stage, StartError
from tests.lab.inside import inside
from tests.lab.tools import tool

OUTSIDE = (*c.OUTSIDE[4], *c.OUTSIDE[6], "198.18.0.11", "198.18.0.12", "198.18.0.13")
MOUNTED = {path: text for path, text in world.FILES.items() if path.startswith("/etc/coredns/")}
_POD_HOSTS = "127.0.0.1 localhost\n::1 localhost ip6-localhost ip6-loopback\n198.18.0.12 ns.corp.example\n"
ASTRAY = "ASTRAY"  # a reply to another question, which libc ignores
_TICK = 0.02


def signature(kind, number):
    """The record with which the outside server of that number answers any name."""
    name = f"outside{number}.example."
    records = {"A": f"100.64.0.{number}", "AAAA": f"2001:db8:ff::{number + 1}", "TXT": f'"{name}"'}
    return (records | {"PTR": name, "MX": f"0 {name}", "SRV": f"0 0 1 {name}"})[kind]


def _outside_block(number, address):
    answers = {kind: signature(kind, number).strip('"') for kind in ("A", "AAAA", "TXT", "PTR", "MX", "SRV")}
    lines = [
        f'template IN {kind} {{\nanswer "{{{{ .Name }}}} 60 IN {kind} {data}"\n}}' for kind, data in answers.items()
    ]
    keys = " ".join(f".:{port}" for port in c.OUTSIDE_PORTS)
    return "\n".join([f"{keys} {{", f"bind {address}", *lines, "template ANY ANY", "}\n"])


class Bench(Stage):
    def __init__(self):
        super().__init__()
        for address in OUTSIDE[-3:]:
            self.lab.add_hub_address(address)
        corefile = self.lab.dir / "outside.conf"
        corefile.write_text("".join(_outside_block(*one) for one in enumerate(OUTSIDE)))
        self.lab.hub.spawn(tool("coredns"), "-conf", corefile, env={"GOMAXPROCS": "1"}).wait_for_log("CoreDNS-")
        for index in range(c.MAX_NODES):
            for path, text in (MOUNTED | {"/etc/hosts": _POD_HOSTS}).items():
                target = self._pod_etc(index) / path.removeprefix("/etc/")
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_text(text)
        self.refusal = ""

    def _spawn_outside(self, refuse):
        return []

    def lay_out(self, case):
        for index in range(len(case.cluster["nodes"])):
            files.write_node(self.roots[index], case.cluster, index)

    @contextlib.contextmanager
    def run(self, case):
        """Gives whether CoreDNS started. If it didn't, `refusal` has its words."""
        self.refusal = ""
        try:
            try:
                self.start(case.cluster, case.corefiles)
            except StartError as error:
                if not str(error).startswith("coredns@"):
                    raise
                self.refusal = str(error)
            yield not self.refusal
        finally:
            self.stop()

    def ask(self, cluster, questions, quiet_seconds):
        """Each reply is its code and its records. Like libc, an asker takes a failure to its next server."""
        replies = {}
        for turn in range(3):
            pending = [
                (ask, servers[turn])
                for ask in dict.fromkeys(questions)
                if (servers := _servers(cluster, ask))[turn:]
                and replies.get(ask, (SILENCE,))[0] not in ("NOERROR", "NXDOMAIN")
            ]
            replies |= self._exchange(pending, quiet_seconds)
        return replies

    def _exchange(self, pending, quiet_seconds):
        replies = {ask: (SILENCE, []) for ask, _ in pending}
        with contextlib.ExitStack() as sockets:
            waiting = {}
            for ask, server in pending:
                version = 6 if ":" in server else 4
                with inside((self.pods if ask.by_pod else self.nodes)[ask.node]):
                    family = socket.AF_INET6 if version == 6 else socket.AF_INET
                    client = sockets.enter_context(socket.socket(family, socket.SOCK_DGRAM))
                if ask.by_pod:
                    client.bind((c.pod_address(ask.node, version), 0))
                client.connect((server, 53))
                client.send(dns.message.make_query(ask.name, ask.type).to_wire())
                waiting[client] = ask
            quiet, deadline = 0, time.monotonic() + 15
            while waiting and quiet < quiet_seconds and time.monotonic() < deadline:
                ready = select.select(list(waiting), [], [], _TICK)[0]
                quiet = 0 if ready or any(server.wants_to_run for server in self.servers) else quiet + _TICK
                for client in ready:
                    ask = waiting.pop(client)
                    with contextlib.suppress(ConnectionRefusedError):
                        reply = dns.message.from_wire(client.recv(4096), continue_on_error=True)
                        records = [(one.rdtype.name, one.to_text()) for rrset in reply.answer for one in rrset]
                        asked = [(one.name.to_text(), one.rdtype.name) for one in reply.question]
                        fits = asked == [(f"{ask.name}.", ask.type)]
                        replies[ask] = (dns.rcode.to_text(reply.rcode()), records) if fits else (ASTRAY, [])
        return replies


def _servers(cluster, ask):
    if not ask.by_pod:
        return cluster["nodes"][ask.node]["resolv_conf"][:3]
    return [c.NODE_CACHE if cluster.get("node_cache") else c.CLUSTER_DNS[c.versions(cluster)[0]]]
