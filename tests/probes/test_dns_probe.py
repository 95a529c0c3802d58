"""The DNS client against servers that behave and misbehave, in a sealed network."""

import contextlib
import json
import socket
import socketserver
import threading

import dns.flags
import dns.message
import dns.rcode
import dns.rrset
import pytest

from plugins.module_utils.dns.client import MAX_EXCHANGES, Endpoint, ask_all, ask_spaced
from plugins.module_utils.dns.wire import question
from tests.lab.ansible import Ansible
from tests.lab.inside import inside
from tests.lab.network import HUB_ADDRESS, Lab

PORT = 5300
TOGETHER = 20


class Script:
    """Replies as the first label of the name says."""

    def __init__(self):
        self.seen = []
        self.barrier = threading.Barrier(TOGETHER)

    def replies(self, packet, tcp):
        query = dns.message.from_wire(packet)
        name = query.question[0].name
        kind = name.labels[0].decode()
        self.seen.append((kind, tcp))
        reply = dns.message.make_response(query)
        if kind in ("nxdomain", "servfail", "refused", "notimp"):
            reply.set_rcode(dns.rcode.from_text(kind))
        elif kind.startswith("big") and not tcp:
            reply.flags |= dns.flags.TC
        elif kind != "nodata":
            reply.answer.append(dns.rrset.from_text(name, 5, "IN", "A", "192.0.2.2", "192.0.2.1"))
        if kind == "together":
            self.barrier.wait(20)
        good = reply.to_wire()
        other_id = bytes([good[0] ^ 1]) + good[1:]
        other_name = good[:13] + b"x" + good[14:]
        return {
            "silent": [],
            "late": [good] * (self.seen.count((kind, tcp)) > 1),
            "big-broken": [good] * (not tcp),
            "cut": [good[:-3]],
            "echo": [packet],
            "other-id": [other_id],
            "other-name": [other_name],
            "noisy": [b"", other_id, other_name, good[:20], good],
        }.get(kind, [good])


class Udp(socketserver.BaseRequestHandler):
    def handle(self):
        for reply in self.server.script.replies(self.request[0], tcp=False):
            self.request[1].sendto(reply, self.client_address)


class Tcp(socketserver.StreamRequestHandler):
    def handle(self):
        query = self.rfile.read(int.from_bytes(self.rfile.read(2), "big"))
        for reply in self.server.script.replies(query, tcp=True):
            for byte in len(reply).to_bytes(2, "big") + reply:
                self.wfile.write(bytes([byte]))


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        yield lab


@pytest.fixture
def script(lab):
    """Serves on both families. The test itself runs on the hub's network."""
    script = Script()
    with inside(lab.hub), contextlib.ExitStack() as stack:
        for base, handler in ((socketserver.ThreadingUDPServer, Udp), (socketserver.ThreadingTCPServer, Tcp)):
            settings = {"address_family": socket.AF_INET6, "allow_reuse_address": True, "script": script}
            server = stack.enter_context(type("Server", (base,), settings)(("::", PORT), handler))
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            stack.callback(server.shutdown)
        yield script


def statuses(kinds, server=f"{HUB_ADDRESS}:{PORT}", **options):
    results = ask_all([server], [(f"{kind}.test", "A") for kind in kinds], **{"timeout": 1, **options})
    return {result["name"].removesuffix(".test"): result["status"] for result in results}


@pytest.mark.parametrize("server", [f"{HUB_ADDRESS}:{PORT}", f"[::1]:{PORT}"])
def test_every_outcome_is_told_apart(script, server):
    expected = {
        **{kind: kind for kind in ("answer", "nodata", "nxdomain", "servfail", "refused")},
        **dict.fromkeys(("late", "big", "noisy"), "answer"),
        **dict.fromkeys(("cut", "echo", "other-id", "other-name"), "malformed"),
        "notimp": "refused",
        "silent": "timeout",
        "big-broken": "truncated",
    }
    assert statuses(expected, server) == expected
    assert script.seen.count(("silent", False)) == 2
    assert script.seen.count(("servfail", False)) == 1


def test_spaced_batches_each_end_in_their_own_way(script):
    expected = {"answer": "answer", "noisy": "answer", "cut": "malformed", "silent": "timeout"}
    expected |= {"nxdomain answer": "nxdomain", "answer silent": "timeout"}
    batches = [[question(f"{kind}.test", "A") for kind in kinds.split()] for kinds in expected]
    assert [heard.status for heard in ask_spaced(Endpoint(HUB_ADDRESS, PORT), batches, 0.004, 1)] == [
        *expected.values()
    ]
    for server in (Endpoint(HUB_ADDRESS, PORT + 1), Endpoint("192.0.2.1", PORT)):
        assert {heard.status for heard in ask_spaced(server, batches, 0, 1)} == {"unreachable"}


def test_a_transport_can_be_forced(script):
    assert statuses(["big"], transport="udp") == {"big": "truncated"}
    assert statuses(["big", "cut"], transport="tcp") == {"big": "answer", "cut": "malformed"}
    assert sorted(script.seen) == [("big", False), ("big", True), ("cut", True)]


@pytest.mark.parametrize("transport", ["udp", "tcp"])
@pytest.mark.parametrize("server", [f"{HUB_ADDRESS}:{PORT + 1}", "192.0.2.1", "fe80::1%none"])
def test_a_closed_port_or_a_missing_route_is_unreachable(script, server, transport):
    assert statuses(["answer"], server, transport=transport) == {"answer": "unreachable"}


def test_all_queries_are_in_flight_together(script):
    """The server answers none before it has them all."""
    assert set(statuses([f"together.{n}" for n in range(TOGETHER)], timeout=20, attempts=1).values()) == {"answer"}


def test_too_many_queries_are_refused_before_any_is_sent(script):
    with pytest.raises(ValueError, match=f"limit is {MAX_EXCHANGES}"):
        statuses([f"answer.{n}" for n in range(MAX_EXCHANGES + 1)])
    assert script.seen == []


def test_the_module_asks_coredns_from_a_host(lab, tmp_path):
    lab.upstream(["a.lab.test. CNAME b.lab.test.", "b.lab.test. A 192.0.2.1"])
    queries = [{"name": "A.lab.test."}, {"name": "b.lab.test", "type": "aaaa"}, {"name": "c.lab.test"}]
    tasks = [
        {"noloop.dns.dns_probe": {"servers": [HUB_ADDRESS], "queries": queries}, "register": "probe"},
        {"copy": {"dest": "/probe.json", "content": "{{ probe.results | to_json }}"}},
        {"noloop.dns.dns_probe": {"servers": ["ns.lab.test"], "queries": queries}, "ignore_errors": True},
    ]
    (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": tasks}]))
    host = lab.host("asker")
    run = Ansible(lab, {"kube_node": [host]}).playbook(tmp_path / "play.yml")
    assert run.changed == 1, run.output
    assert [(r["status"], r["answers"], r["authority_zone"]) for r in json.loads(host.read("/probe.json"))] == [
        ("answer", ["192.0.2.1"], ""),
        ("nodata", [], "."),
        ("nxdomain", [], "."),
    ]
    assert "'ns.lab.test' is not an IP address" in run.output
