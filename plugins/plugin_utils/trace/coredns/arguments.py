"""Arguments on which CoreDNS doesn't start. Each check passes what any release takes."""

import re
from collections.abc import Iterator

from ....module_utils.formats.corefile.parser import Directive
from ...model import go_regex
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
_NOTHING, _SOME = ("", "no argument"), (".+", "at least one argument")
_COUNT, _TIME = ("<COUNT>", "a whole number"), ("<TIME>", "a duration with its unit, such as 5s")
_LISTEN = ("(<LISTEN>)?", "at most one address, with a colon before the port, such as :8080")
_POLICY = ("random|round_robin|sequential", "random, round_robin or sequential")
_RCODES = ("(?i:<RCODE>( <RCODE>)*)", "codes of replies, such as NXDOMAIN or SERVFAIL")
_TTL = (r"\+?0*(\d{1,3}|[12]\d{3}|3[0-5]\d\d|3600)<MORE>", "a number of seconds up to 3600")
_SIZES = (r"-?<COUNT>( \+?0*[1-9]\d*( <COUNT><MORE>)?)?", "a capacity, and then numbers of seconds above 0")
# For a plugin, or a plugin and its option: a pattern for all the arguments, and the same in words.
_FORMS = {
    "autopath": _SOME,
    "bind": _SOME,
    "bufsize": (r"(51[2-9]|5[2-9]\d|[6-9]\d\d|[1-3]\d{3}|40[0-8]\d|409[0-6])?", "a size from 512 to 4096"),
    "cache": (r"(?!(0+|-\d+)( |$)).*", "a number of seconds above 0"),
    "cache success": _SIZES,
    "cache denial": _SIZES,
    "cache prefetch": (r"<COUNT>( -?<TIME>( ([1-8]\d|90)%)?)?", "a number, then a duration, then 10% to 90%"),
    "cache serve_stale": ("(<TIME><MORE>)?", _TIME[1]),
    "cache servfail": _TIME,
    "cache disable": ("(success|denial)<MORE>", "success or denial, and then zones"),
    "cache keepttl": _NOTHING,
    "debug": _NOTHING,
    "errors": ("(stdout)?", "no argument"),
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
    "hosts ttl": (r"\+?0*[1-9]\d*<MORE>", "a number of seconds above 0"),
    "k8s_external ttl": _TTL,
    "kubernetes endpoint_pod_names": _NOTHING,
    "kubernetes ignore": ("(empty_service<MORE>)?", "empty_service"),
    "kubernetes namespaces": _SOME,
    "kubernetes noendpoints": _NOTHING,
    "kubernetes pods": ("disabled|insecure|verified", "disabled, insecure or verified"),
    "kubernetes ttl": _TTL,
    "loadbalance": ("(round_robin|weighted .+)?", "round_robin, or no argument"),
    "log class": ("((success|denial|error|all) ?)+", "success, denial, error or all"),
    "loop": _NOTHING,
    "prometheus": _LISTEN,
    "ready": _LISTEN,
    "reload": ("(<TIME>( <TIME>)?)?", "durations with their unit, such as 30s"),
    "template": ("<CLASS> <TYPE><MORE>", "a class and a type in capitals, such as IN A, and then zones"),
    "template answer": _SOME,
    "template match": _SOME,
    "template rcode": ("<RCODE>", "the code of a reply in capitals, such as NXDOMAIN"),
    "view": (r"\S+", "one name"),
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
            yield _bad(line, f"{title} takes {_FORMS[title][1]}")
        elif title == "template match":
            yield from (_bad(line, reason) for reason in map(_bad_pattern, line.args) if reason)
        elif title.startswith("acl ") and not _is_policy(line):
            yield _bad(line, "An acl line takes `type` with types in capitals, and `net` with subnets")
    if (
        directive.name == "rewrite"
        and not words.is_open(*directive.args)
        and (why := _bad_rule(read_rule(directive), build))
    ):
        yield _bad(directive, why)


def _bad(line: Directive, demand: str) -> Problem:
    fix = "Put the closing brace on a line of its own." if line.args[-1:] == ("}",) else f"{demand}."
    return Problem("bad-arguments", line, f"CoreDNS can't read `{' '.join((line.name, *line.args))}`.", fix)


def _bad_pattern(pattern: str, replacement: str = "") -> str:
    try:
        groups = go_regex.parse(pattern).groups
    except go_regex.InvalidPattern as error:
        return f"Mend the pattern, which {error}"
    except go_regex.PatternError:
        return ""
    used = set(re.findall(r"\{(0|[1-9]\d?)\}", replacement))
    return f"Give the pattern {pattern} a group for each number in {replacement}" if len(used) > groups else ""


def _is_policy(line: Directive) -> bool:
    (_, stray), *listed = sections(line)
    for section, found in listed:
        checked = found[: found.index("*")] if "*" in found else found
        if not found or not all(_fits("<TYPE>", word) if section == "type" else subnet(word) for word in checked):
            return False
    return not stray


def _bad_rule(rule: Rule, build: Build) -> str:
    if rule.field in ("type", "class") and not _fits(
        "(?i:<{0}> <{0}>)".format(rule.field.upper()), " ".join(rule.args)
    ):
        return f"A {rule.field} rule takes the old {rule.field} and the new one"
    if rule.field in ("name", "ttl", "rcode") and not rule.match:
        return f"A {rule.field} rule takes one of {', '.join(MATCHES)}, then the name, and then what to change"
    if rule.field == "name" and len(rule.rest) > 1:
        form = r"answer (auto|(name|value) \S+ \S+)( (answer )?(auto|(name|value) \S+ \S+))*"
        if not _fits(form if build.may("answer-auto") else r"answer name \S+ \S+", " ".join(rule.rest[1:])):
            return "After the new name, a rule takes only `answer name FROM TO`, or since 1.8.4 `answer auto`"
    if rule.match == "regex":
        return _bad_pattern(rule.pattern, rule.rest[0] if rule.field == "name" else "")
    return ""
