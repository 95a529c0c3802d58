"""Real CoreDNS in a sealed namespace, with the askers and the upstreams around it.

A reply is one line: the code, the records of the answer, and `from:UPSTREAM,NAME,TYPE` if an upstream gave it.
"""

import contextlib
import select
import socket
import time

import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset

from tests.differential.answers.world import CLIENTS, FILES, SERVERS, UPSTREAMS
from tests.differential.fake_api import FakeApi
from tests.differential.stage import Server, StartError
from tests.lab.inside import inside
from tests.lab.network import HUB_ADDRESS, Lab
from tests.lab.tools import LabError, coredns_version, tool

SILENCE = "SILENCE"
_ACCOUNT = "/run/secrets/kubernetes.io/serviceaccount"
_QUIET_SECONDS, _QUIET_ROUNDS, _PATIENCE = 0.02, 3, 60


class Bench:
    def __init__(self):
        self._program = tool("coredns")
        with contextlib.ExitStack() as cleanup:
            self._lab = lab = cleanup.enter_context(Lab())
            for address in (*UPSTREAMS, *CLIENTS):
                lab.add_hub_address(address)
            with inside(lab.hub):
                self._api = FakeApi(HUB_ADDRESS, lab.dir / "account")
                cleanup.callback(self._api.close)
                self._upstreams = [cleanup.enter_context(_bound(address, 53)) for address in UPSTREAMS]
            self._pod = lab.namespace("pod", SERVERS[0])
            lab.ip(self._pod, f"address add {SERVERS[1]}/16 dev eth0")
            for path, text in FILES.items():
                (lab.dir / path[1:]).parent.mkdir(parents=True, exist_ok=True)
                (lab.dir / path[1:]).write_text(text)
            self._pod.run("mkdir", "-p", _ACCOUNT)
            self._pod.run("mount", "--bind", lab.dir / "account", _ACCOUNT)
            self._pod.run("mount", "--bind", lab.dir / "etc", "/etc")
            self.version = coredns_version()
            self.close = cleanup.pop_all().close
        self.log = ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def run(self, case):
        """The reply to each question, or None if CoreDNS doesn't start."""
        (self._lab.dir / "etc/coredns/Corefile").write_text(case.corefile)
        environment = {"GOMAXPROCS": "1", **self._api.environment}
        daemon = self._pod.spawn(self._program, "-conf", "/etc/coredns/Corefile", env=environment, cwd="/")
        server = Server("coredns", self._pod, daemon, "CoreDNS-")
        try:
            server.wait_until_ready()
            replies = self._ask(server, case.questions)
            silent = [ask for ask, reply in zip(case.questions, replies, strict=True) if reply == SILENCE]
            again = iter(self._ask(server, silent))  # a busy machine may have lost one
            return [next(again) if reply == SILENCE else reply for reply in replies]
        except StartError:
            return None
        finally:
            server.wait_until_gone()
            self.log = daemon.log
            daemon.log_path.unlink()

    def _ask(self, server, questions):
        """A question counts as dropped once CoreDNS has been idle for a while."""
        with inside(self._lab.hub), contextlib.ExitStack() as sockets:
            clients = {address: sockets.enter_context(_bound(address, 0)) for address in CLIENTS}
            for number, ask in enumerate(questions):
                query = dns.message.make_query(ask.name, ask.type, id=number)
                clients[ask.client].sendto(query.to_wire(), (ask.server, ask.port))
            replies, quiet, deadline = {}, 0, time.monotonic() + _PATIENCE
            while len(replies) < len(questions) and quiet < _QUIET_ROUNDS:
                ready = select.select([*self._upstreams, *clients.values()], [], [], _QUIET_SECONDS)[0]
                quiet = 0 if ready or server.wants_to_run else quiet + 1
                for one in ready:
                    wire, sender = one.recvfrom(4096)
                    message = dns.message.from_wire(wire, continue_on_error=True)
                    if one in self._upstreams:
                        one.sendto(_upstream_reply(one.getsockname()[0], message).to_wire(), sender)
                    else:
                        replies.setdefault(message.id, _line(message))
                if time.monotonic() > deadline:
                    raise LabError(f"CoreDNS was still busy after {_PATIENCE} s:\n{server.daemon.log[-2000:]}")
        return [replies.get(number, SILENCE) for number in range(len(questions))]


def _bound(address, port):
    one = socket.socket(type=socket.SOCK_DGRAM)
    one.bind((address, port))
    return one


def _upstream_reply(address, query):
    """It tells who was asked, and for what, in a TXT record."""
    asked, kind = query.question[0], UPSTREAMS[address]
    text = f"from:{address},{asked.name.to_text(omit_final_dot=True)},{dns.rdatatype.to_text(asked.rdtype)}"
    reply = dns.message.make_response(query)
    reply.set_rcode(dns.rcode.from_text(kind.replace("NODATA", "NOERROR")))
    if kind in ("NODATA", "NXDOMAIN"):
        reply.authority.append(dns.rrset.from_text(".", 60, "IN", "SOA", ". . 1 60 60 60 60"))
    section = reply.answer if kind == "NOERROR" else reply.additional
    section.append(dns.rrset.from_text(asked.name, 60, "IN", "TXT", text))
    return reply


def _line(message):
    records = set()
    for rrset in (*message.answer, *message.additional):
        kind = dns.rdatatype.to_text(rrset.rdtype)
        for text in (record.to_text().strip('"').rstrip(".") for record in rrset):
            if text.startswith("from:"):
                records.add(text)
            elif rrset in message.answer:
                records.add(f"{kind}:{text}" if kind in ("A", "AAAA", "CNAME") else kind)
    return " ".join([dns.rcode.to_text(message.rcode()), *sorted(records)])
