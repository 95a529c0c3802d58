"""Whatever the input, a parser gives a result or its own clear error.

Good inputs are mutated at random. FUZZ_COUNT and FUZZ_SEED make a longer or another run.
"""

import contextlib
import os
import random

import dns.exception
import dns.message
import pytest

from plugins.module_utils.dns import wire
from plugins.module_utils.formats import resolv_conf
from plugins.module_utils.formats.corefile import parser
from plugins.module_utils.formats.corefile.forwards import describe_forwards, describe_servers
from plugins.module_utils.formats.corefile.lexer import CorefileError

COUNT = int(os.environ.get("FUZZ_COUNT") or 3000)
SEED = os.environ.get("FUZZ_SEED") or "1"

COREFILE = b"""(up) {
  forward . tls://192.0.2.1%dns.example:853 [::1]:54 {$UP} /etc/resolv.conf { # why
    except a.example
  }
}
10.0.0.0/15:53, dns://fd00::/9 {
  import up
  template IN A {
    answer "{{ .Name }} \\"60\\" IN A 192.0.2.80"
  }
}
import custom/*.server
"""
IMPORTS = {"custom/a.server": "a {\n import up\n}\n", "loop": "import loop"}
RESOLV_CONF = b"# head\nnameserver 192.0.2.1\nnameserver fe80::1%3\nsearch a.example. b\ndomain c\noptions ndots:2\n"
REPLY = dns.message.from_text(
    """id 7
flags QR RD RA
;QUESTION
a.example. IN A
;ANSWER
a.example. 5 IN CNAME b.a.example.
b.a.example. 5 IN A 192.0.2.1
b.a.example. 5 IN AAAA 2001:db8::1
b.a.example. 5 IN TXT "one" "two"
b.a.example. 5 IN SRV 1 2 53 a.example.
;AUTHORITY
example. 5 IN SOA ns.example. me.example. 1 2 3 4 5
"""
).to_wire()
PIECES = [
    *(b"{", b"}", b" { ", b"\n}\n", b'"', b"\\", b"#", b"\r", b"\n", b",", b":", b"%", b"/", b"*", b"[", b"\0"),
    *(b"import ", b"\nimport loop\n", b"\nnameserver\n", b"\xc0\x0c", b"\xff\xff", b"\xef\xbb\xbf", b"\xc2\x85"),
    b"9" * 5000,
]


def mutations(original):
    chance = random.Random(SEED)
    for _ in range(COUNT):
        data = bytearray(original)
        for _ in range(chance.randint(1, 4)):
            start = chance.randrange(len(data) + 1)
            copied = original[chance.randrange(len(original)) :][: chance.randint(1, 40)]
            new = chance.choice([b"", chance.randbytes(1), chance.randbytes(1), chance.choice(PIECES), copied])
            data[start : start + chance.choice([0, 1, 1, len(new), chance.randint(0, 20)])] = new
        yield bytes(data)


def check_corefile(data):
    text = data.decode(errors="replace")
    try:
        parsed = parser.parse(text, IMPORTS, {"UP": "::2"})
        describe_servers(parsed), describe_forwards(parsed)
    except CorefileError as error:
        assert str(error).startswith(f"line {error.line}: ")
        assert error.origin or 1 <= error.line <= text.count("\n") + 1
        return False
    for server in parsed.servers:
        for directive in server.directives:
            assert directive.origin or text[directive.span.start :].startswith(directive.span.words[0].raw)
    return True


def check_resolv_conf(data):
    text = data.decode(errors="replace")
    parsed = resolv_conf.parse(text)
    assert resolv_conf.parse(resolv_conf.significant_lines(text)) == parsed
    assert bool(parsed.error) == bool(parsed.error_line)
    return not parsed.error


def check_reply(data):
    try:
        ours = wire.parse_reply(data)
    except wire.WireError:
        return False
    with contextlib.suppress(dns.exception.DNSException):  # dnspython is the stricter one
        theirs = dns.message.from_wire(data, one_rr_per_rrset=True)
        assert (ours.id, ours.rcode) == (theirs.id, theirs.rcode() & 15)
        addresses = [rrset[0].address for rrset in theirs.answer if (rrset.rdtype, rrset.rdclass) == (1, 1)]
        assert ours.truncated or [record.data for record in ours.answers if record.type == "A"] == addresses
    assert not any("{" in record.name + record.data for record in ours.answers + ours.authority)
    return True


@pytest.mark.parametrize(
    ("check", "original"),
    [(check_corefile, COREFILE), (check_resolv_conf, RESOLV_CONF), (check_reply, REPLY)],
    ids=["Corefile", "resolv.conf", "reply"],
)
def test_mutated_input(check, original):
    assert check(original)
    accepted = set()
    for data in mutations(original):
        try:
            accepted.add(check(data))
        except Exception as error:
            raise AssertionError(f"the input was {data!r}") from error
    assert accepted == {True, False}
