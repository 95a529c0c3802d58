"""Arguments on which CoreDNS doesn't start. Each check passes what any release takes."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ....module_utils.formats.corefile.parser import Directive
from ...model.messages import Message, message
from . import words
from .problems import Problem

_TYPE = """
    A AAAA AFSDB AMTRELAY ANY APL ATMA AVC AXFR CAA CDNSKEY CDS CERT CNAME CSYNC DHCID DLV DNAME DNSKEY DS EID EUI48
    EUI64 GID GPOS HINFO HIP HTTPS IPSECKEY ISDN IXFR KEY KX L32 L64 LOC LP MAILA MAILB MB MD MF MG MINFO MR MX NAPTR
    NID NIMLOC NINFO NS NSAP-PTR NSEC NSEC3 NSEC3PARAM NULL NXNAME NXT None OPENPGPKEY OPT PTR PX RESINFO RKEY RP
    RRSIG RT Reserved SIG SMIMEA SOA SPF SRV SSHFP SVCB TA TALINK TKEY TLSA TSIG TXT UID UINFO UNSPEC URI X25 ZONEMD
"""
_PARTS = {
    "TYPE": "|".join(_TYPE.split()),
    "CLASS": "IN|CS|CH|HS|NONE|ANY",
    "RCODE": r"NOERROR|FORMERR|SERVFAIL|NXDOMAIN|NOTIMPL?|REFUSED|YXDOMAIN|[YN]XRRSET|NOTAUTH|NOTZONE|DSOTYPENI|BAD\w+",
    "COUNT": r"\+?\d+",
    "TIME": r"\+?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h))+)",
    "LISTEN": r"(\[\S*\]|[^\s:]*):[^\s:]*",
    "MORE": "( .*)?",
}


class Form(NamedTuple):
    pattern: str  # for all the arguments, with the parts above in angle brackets
    demand: str  # the key of the message that asks for them


NOTHING = Form("", "coredns-start.takes-nothing")
SOME = Form(".+", "coredns-start.takes-something")
COUNT = Form("<COUNT>", "coredns-start.takes-count")
TIME = Form("<TIME>", "coredns-start.takes-duration")
LISTEN = Form("(<LISTEN>)?", "coredns-start.takes-listener")
TTL = Form(r"\+?0*(\d{1,3}|[12]\d{3}|3[0-5]\d\d|3600)<MORE>", "coredns-start.takes-ttl")


def fits(pattern: str, text: str) -> bool:
    return bool(re.fullmatch(re.sub("<([A-Z]+)>", lambda part: f"(?:{_PARTS[part[1]]})", pattern), text))


def argument_errors(directive: Directive, forms: Mapping[str, Form]) -> Iterator[Problem]:
    for option, line in [("", directive), *((line.name, line) for line in words.options(directive) if line.name)]:
        form = forms.get(option)
        if form and not words.is_open(*line.args) and not fits(form.pattern, " ".join(line.args)):
            yield unreadable(line, message(form.demand, title=f"{directive.name} {option}".strip()))


def unreadable(line: Directive, demand: Message) -> Problem:
    fix = message("coredns-start.closing-brace-fix") if line.args[-1:] == ("}",) else demand
    return Problem("bad-arguments", line, message("coredns-start.bad-arguments", words=(line.name, *line.args)), fix)
