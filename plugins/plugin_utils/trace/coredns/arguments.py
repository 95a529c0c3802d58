"""Arguments on which CoreDNS doesn't start. Each check passes what any release takes."""

import re
from collections.abc import Iterator

from ....module_utils.formats.corefile.parser import Directive
from ...model import go_regex
from ...model.messages import Message, message
from . import words
from .acl import sections
from .clients import subnet
from .problems import Problem
from .rewrite import MATCHES, Rule, read_rule
from .versions import Build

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
_NOTHING, _SOME = ("", "coredns-start.takes-nothing"), (".+", "coredns-start.takes-something")
_COUNT, _TIME = ("<COUNT>", "coredns-start.takes-count"), ("<TIME>", "coredns-start.takes-duration")
_LISTEN = ("(<LISTEN>)?", "coredns-start.takes-listener")
_POLICY = ("random|round_robin|sequential", "coredns-start.takes-policy")
_RCODES = ("(?i:<RCODE>( <RCODE>)*)", "coredns-start.takes-rcodes")
_TTL = (r"\+?0*(\d{1,3}|[12]\d{3}|3[0-5]\d\d|3600)<MORE>", "coredns-start.takes-ttl")
_SIZES = (r"-?<COUNT>( \+?0*[1-9]\d*( <COUNT><MORE>)?)?", "coredns-start.takes-sizes")
# For a plugin, or a plugin and its option: a pattern for all the arguments, and the message that asks for them.
_FORMS = {
    "autopath": _SOME,
    "bind": _SOME,
    "bufsize": (r"(51[2-9]|5[2-9]\d|[6-9]\d\d|[1-3]\d{3}|40[0-8]\d|409[0-6])?", "coredns-start.takes-bufsize"),
    "cache": (r"(?!(0+|-\d+)( |$)).*", "coredns-start.takes-seconds"),
    "cache success": _SIZES,
    "cache denial": _SIZES,
    "cache prefetch": (r"<COUNT>( -?<TIME>( ([1-8]\d|90)%)?)?", "coredns-start.takes-prefetch"),
    "cache serve_stale": ("(<TIME><MORE>)?", _TIME[1]),
    "cache servfail": _TIME,
    "cache disable": ("(success|denial)<MORE>", "coredns-start.takes-disable"),
    "cache keepttl": _NOTHING,
    "debug": _NOTHING,
    "errors": ("(stdout)?", "coredns-start.takes-nothing"),
    "file": _SOME,
    "forward except": _SOME,
    "forward expire": _TIME,
    "forward failover": _RCODES,
    "forward force_tcp": _NOTHING,
    "forward health_check": (r"<TIME>( no_rec| domain \S+)*", _TIME[1]),
    "forward max_concurrent": _COUNT,
    "forward max_fails": _COUNT,
    "forward next": _RCODES,
    "forward next_on_nodata": _NOTHING,
    "forward policy": _POLICY,
    "forward prefer_udp": _NOTHING,
    "forward tls_servername": _SOME,
    "grpc policy": _POLICY,
    "health": _LISTEN,
    "health lameduck": ("-?<TIME>", _TIME[1]),
    "hosts reload": _TIME,
    "hosts ttl": (r"\+?0*[1-9]\d*<MORE>", "coredns-start.takes-seconds"),
    "k8s_external ttl": _TTL,
    "kubernetes endpoint_pod_names": _NOTHING,
    "kubernetes ignore": ("(empty_service<MORE>)?", "coredns-start.takes-ignore"),
    "kubernetes namespaces": _SOME,
    "kubernetes noendpoints": _NOTHING,
    "kubernetes pods": ("disabled|insecure|verified", "coredns-start.takes-pods"),
    "kubernetes ttl": _TTL,
    "loadbalance": ("(round_robin|weighted .+)?", "coredns-start.takes-balance"),
    "log class": ("((success|denial|error|all) ?)+", "coredns-start.takes-log-class"),
    "loop": _NOTHING,
    "prometheus": _LISTEN,
    "ready": _LISTEN,
    "reload": ("(<TIME>( <TIME>)?)?", "coredns-start.takes-durations"),
    "template": ("<CLASS> <TYPE><MORE>", "coredns-start.takes-template"),
    "template answer": _SOME,
    "template match": _SOME,
    "template rcode": ("<RCODE>", "coredns-start.takes-rcode"),
    "view": (r"\S+", "coredns-start.takes-name"),
    "whoami": _NOTHING,
}


def _fits(form: str, text: str) -> bool:
    return bool(re.fullmatch(re.sub("<([A-Z]+)>", lambda part: f"(?:{_PARTS[part[1]]})", form), text))


def argument_errors(directive: Directive, build: Build) -> Iterator[Problem]:
    lines = [(directive.name, directive), *((f"{directive.name} {one.name}", one) for one in words.options(directive))]
    for title, line in lines:
        if words.is_open(line.name, *line.args):
            continue
        if title in _FORMS and not _fits(_FORMS[title][0], " ".join(line.args)):
            yield _bad(line, message(_FORMS[title][1], title=title))
        elif title == "template match":
            yield from (_bad(line, reason) for reason in map(_bad_pattern, line.args) if reason)
        elif title.startswith("acl ") and not _is_policy(line):
            yield _bad(line, message("coredns-start.acl-line-fix"))
    if (
        directive.name == "rewrite"
        and not words.is_open(*directive.args)
        and (why := _bad_rule(read_rule(directive), build))
    ):
        yield _bad(directive, why)


def _bad(line: Directive, demand: Message) -> Problem:
    fix = message("coredns-start.closing-brace-fix") if line.args[-1:] == ("}",) else demand
    return Problem("bad-arguments", line, message("coredns-start.bad-arguments", words=(line.name, *line.args)), fix)


def _bad_pattern(pattern: str, replacement: str = "") -> Message | None:
    try:
        groups = go_regex.parse(pattern).groups
    except go_regex.InvalidPattern as error:
        return message("coredns-start.bad-pattern-fix", error=str(error))
    except go_regex.PatternError:
        return None
    used = set(re.findall(r"\{(0|[1-9]\d?)\}", replacement))
    return (
        message("coredns-start.missing-group-fix", pattern=pattern, replacement=replacement)
        if len(used) > groups
        else None
    )


def _is_policy(line: Directive) -> bool:
    (_, stray), *listed = sections(line)
    for section, found in listed:
        checked = found[: found.index("*")] if "*" in found else found
        if not found or not all(_fits("<TYPE>", word) if section == "type" else subnet(word) for word in checked):
            return False
    return not stray


def _bad_rule(rule: Rule, build: Build) -> Message | None:
    if rule.field in ("type", "class") and not _fits(
        "(?i:<{0}> <{0}>)".format(rule.field.upper()), " ".join(rule.args)
    ):
        return message("coredns-start.old-and-new-fix", field=rule.field)
    if rule.field in ("name", "ttl", "rcode") and not rule.match:
        return message("coredns-start.rule-match-fix", field=rule.field, matches=MATCHES)
    if rule.field == "name" and len(rule.rest) > 1:
        form = r"answer (auto|(name|value) \S+ \S+)( (answer )?(auto|(name|value) \S+ \S+))*"
        if not _fits(form if build.may("answer-auto") else r"answer name \S+ \S+", " ".join(rule.rest[1:])):
            return message("coredns-start.rule-answer-fix")
    if rule.match == "regex":
        return _bad_pattern(rule.pattern, rule.rest[0] if rule.field == "name" else "")
    return None
