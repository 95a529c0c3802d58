"""Why a CoreDNS, or a node cache, doesn't start on its Corefile."""

import difflib
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ....module_utils.formats.corefile.forwards import MAX_UPSTREAMS
from ....module_utils.formats.corefile.lexer import tokenize
from ....module_utils.formats.corefile.parser import Directive
from ....module_utils.formats.corefile.words import Target
from ...model.addresses import parse_address
from ...model.messages import Message, message
from ...model.names import is_name
from ...model.routing import Block, Router, zones_in
from ...model.stock import REVERSE_ZONES
from . import words
from .arguments import argument_errors
from .listeners import keys_of
from .problems import Problem, line_of
from .rewrite import read_rule
from .versions import NODE_CACHE_PLUGINS, OPTIONS, PLUGINS, Build, Releases, dotted, has

_ONCE = frozenset(
    ("cache", "dnssec", "errors", "grpc", "hosts", "kubernetes", "loop", "nsid", "pprof", "prometheus", "ready", "shed",
     "tsig", "view")
)  # fmt: skip
_SUCCESSORS = {"proxy": "forward", "metrics": "prometheus"}


def start_errors(router: Router, build: Build, files_read: bool = True) -> list[Problem]:
    """`files_read` tells whether the Corefile was parsed with every file that is mounted beside it."""
    found = [*(_missing_imports(router) if files_read else ()), *_key_errors(router, build)]
    for block in router.blocks:
        for directive in block.server.directives:
            found += _directive_errors(directive, build)
        found += [*_doubled(block, build), *_block_errors(block, build), *_upstream_errors(block, build)]
    return list(
        {(problem.file, problem.line, problem.says): problem for problem in found}.values()
    )  # a snippet's lines count once


def _missing_imports(router: Router) -> Iterator[Problem]:
    missing = [path for path in router.corefile.unresolved_imports if not re.search(r"[*?{]", path)]
    tokens = tokenize(router.corefile.text) if missing else []
    for path in missing:
        imports = [word for keyword, word in pairwise(tokens) if keyword.text == "import"]
        source = next((word for word in imports if word.text == path), imports[0])
        fix = message("coredns-start.missing-import-fix")
        yield Problem("missing-import", source, message("coredns-start.missing-import", path=path), fix)


def _key_errors(router: Router, build: Build) -> Iterator[Problem]:
    """A block with a view claims nothing. A zone and port may not be both bound to an address and unbound."""
    claimed: dict[tuple[str, str, int], dict[str, Block]] = {}
    for block in router.blocks:
        if words.is_open(*block.server.keys):
            continue
        for word in block.server.keys:
            dotted_zone = re.match(r"(\w+://)?\.[^:]", word) and not build.may("dotted-keys-start")
            if word.endswith(":") or ".." in word or dotted_zone:
                fix = message("coredns-start.bad-zone-fix")
                yield Problem("bad-key", block.server, message("coredns-start.bad-zone", word=word), fix)
        for scheme, zone, port in keys_of(block, build):
            if port > 65535 or (scheme in ("quic", "https3") and not build.may(f"{scheme}-servers")):
                says = message("coredns-start.bad-listener", build=build.title, scheme=scheme, zone=zone, port=port)
                yield Problem("bad-key", block.server, says, message("coredns-start.bad-listener-fix"))
            taken = claimed.setdefault((scheme, zone, port), {})
            binds = [bind for bind in block.binds if bind] or [""]
            same = (
                []
                if block.named("view") and build.may("late-views-start")
                else [bind for bind in binds if bind in taken]
            )
            mixed = [bind for bind in taken if (bind == "") != (binds == [""])]
            first = next((taken[bind] for bind in same + mixed), None)
            if first:
                place = line_of(first.server)
                fix = (
                    message("coredns-start.view-first-fix")
                    if block.named("view")
                    else message("coredns-start.merge-blocks-fix")
                )
                fix = fix if same else message("coredns-start.bind-both-fix")
                yield Problem(
                    "doubled-key",
                    block.server,
                    message("coredns-start.doubled-key", zone=zone, port=port, place=place),
                    fix,
                )
            elif not block.named("view"):
                taken.update(dict.fromkeys(binds, block))


def _directive_errors(directive: Directive, build: Build) -> Iterator[Problem]:
    plugin = directive.name
    if words.is_open(plugin) or not plugin:
        return
    if not has(build, plugin):
        yield from _lacking_plugin(directive, build)
        return
    lines = [(line.name, line) for line in words.options(directive) if not words.is_open(line.name, *line.args)]
    if plugin == "rewrite":
        lines = [] if words.is_open(*directive.args) else [(read_rule(directive).field or '""', directive)]
    elif plugin == "hosts":  # what is no option is an entry, and entries must come before fallthrough
        falls = next((number for number, (name, _) in enumerate(lines) if name == "fallthrough"), len(lines))
        lines = lines[falls:]
    for name, line in lines:
        option = name.lower() if plugin == "acl" else name
        if plugin == "hosts" and parse_address(name):
            says = message("coredns-start.late-entry", name=name)
            yield Problem("bad-arguments", line, says, message("coredns-start.late-entry-fix"))
        elif not has(build, plugin, option):
            yield from _lacking_option(plugin, option, line, build)
    yield from argument_errors(directive, build)


def _nearest(word: str, known: Iterable[str]) -> str:
    return next(iter(difflib.get_close_matches(word.lower(), list(known), 1, 0.75)), "")


def _history(releases: Releases) -> Message:
    if releases.gone:
        return message("coredns-start.went", release=dotted(releases.gone))
    return message("coredns-start.came", release=dotted(releases.first))


def _lacking_plugin(directive: Directive, build: Build) -> Iterator[Problem]:
    name = directive.name
    successor = _SUCCESSORS.get(name, "")
    if name in PLUGINS:
        releases = (NODE_CACHE_PLUGINS if build.node_cache else PLUGINS).get(name)
        if not releases and build.is_newer_than_table and not PLUGINS[name].gone:
            return
        says = (
            message("coredns-start.missing-plugin-in-release", build=build.title, name=name, history=_history(releases))
            if releases
            else message("coredns-start.missing-plugin", build=build.title, name=name)
        )
        fix = (
            message("coredns-start.successor-fix", successor=successor)
            if successor
            else message("coredns-start.other-image-fix")
        )
        yield Problem("missing-plugin", directive, says, fix, "" if directive.children else successor)
    elif owners := [plugin for plugin, options in OPTIONS.items() if name in options]:
        fix = message("coredns-start.misplaced-option-fix", plugins=owners)
        yield Problem("misplaced-option", directive, message("coredns-start.misplaced-option", name=name), fix)
    elif directive.children and re.search("[.:]", name):
        fix = message("coredns-start.nested-block-fix")
        yield Problem("missing-plugin", directive, message("coredns-start.nested-block", name=name), fix)
    elif meant := successor or _nearest(name, (plugin for plugin in PLUGINS if has(build, plugin))):
        yield Problem(
            "misspelt-plugin",
            directive,
            message("coredns-start.missing-plugin", build=build.title, name=name),
            message("coredns-start.misspelt-fix", meant=meant),
            meant,
        )
    elif not build.is_newer_than_table:
        fix = message("coredns-start.custom-image-fix")
        yield Problem(
            "missing-plugin", directive, message("coredns-start.missing-plugin", build=build.title, name=name), fix
        )


def _lacking_option(plugin: str, option: str, line: Directive, build: Build) -> Iterator[Problem]:
    key = "coredns-start.no-rule" if plugin == "rewrite" else "coredns-start.no-option"
    says = message(key, build=build.title, plugin=plugin, option=option)
    if releases := OPTIONS[plugin].get(option):
        fix = message("coredns-start.remove-fix") if releases.gone else message("coredns-start.newer-image-fix")
        yield Problem(
            "missing-option", line, message("coredns-start.missing-option", what=says, history=_history(releases)), fix
        )
    elif option in PLUGINS:
        yield Problem("missing-option", line, says, message("coredns-start.misplaced-plugin-fix", plugin=plugin))
    elif meant := _nearest(option, (known for known in OPTIONS[plugin] if has(build, plugin, known))):
        yield Problem(
            "misspelt-option",
            line,
            says,
            message("coredns-start.misspelt-fix", meant=meant),
            "" if plugin == "rewrite" else meant,
        )
    elif build.stock and not build.is_newer_than_table:
        known = [known for known in OPTIONS[plugin] if has(build, plugin, known)]
        yield Problem(
            "missing-option",
            line,
            says,
            message("coredns-start.known-options-fix", known=known) if known else message("coredns-start.remove-fix"),
        )


def _doubled(block: Block, build: Build) -> Iterator[Problem]:
    first: dict[str, Directive] = {}
    for directive in block.server.directives:
        name = directive.name
        once = name in _ONCE or (name == "forward" and not build.may("several-forwards"))
        if once and name in first and has(build, name):
            place = line_of(first[name])
            says = message("coredns-start.doubled-plugin", build=build.title, name=name, place=place)
            fix = message("coredns-start.own-block-fix") if name == "forward" else message("coredns-start.merge-fix")
            yield Problem("doubled-plugin", directive, says, fix)
        first.setdefault(name, directive)


def _block_errors(block: Block, build: Build) -> Iterator[Problem]:
    for kubernetes in block.named("kubernetes"):
        zones = zones_in(kubernetes.args) or block.zones
        if all(zone.endswith(tuple(f".{reverse}" for reverse in REVERSE_ZONES)) for zone in zones):
            says = message("coredns-start.only-reverse-zones")
            yield Problem("bad-arguments", kubernetes, says, message("coredns-start.only-reverse-zones-fix"))
        if words.options(kubernetes, "namespaces") and words.options(kubernetes, "namespace_labels"):
            says = message("coredns-start.both-namespace-options")
            yield Problem("bad-arguments", kubernetes, says, message("coredns-start.keep-one-fix"))
    if not block.named("kubernetes") and not build.may("external-alone-starts") and build.stock:
        for external in block.named("k8s_external"):
            says = message("coredns-start.external-alone")
            yield Problem("bad-arguments", external, says, message("coredns-start.external-alone-fix"))


def _upstream_errors(block: Block, build: Build) -> Iterator[Problem]:
    for directive in block.named("forward", "grpc"):
        count = len(directive.args) - 1
        if count < 1 and not words.is_open(*directive.args):
            fix = message("coredns-start.no-upstream-fix", plugin=directive.name)
            yield Problem("no-upstream", directive, message("coredns-start.no-upstream", plugin=directive.name), fix)
        elif count > MAX_UPSTREAMS:
            says = message("coredns-start.too-many-upstreams", plugin=directive.name, count=count)
            yield Problem(
                "too-many-upstreams",
                directive,
                says,
                message("coredns-start.too-many-upstreams-fix", most=MAX_UPSTREAMS),
            )
    for forward in block.forwards:
        for word, target in forward.targets.items():
            if forward.directive.name == "forward" and (problem := _bad_upstream(word, target, build)):
                yield Problem("bad-upstream", forward.directive, *problem)


def _bad_upstream(word: str, target: Target, build: Build) -> tuple[Message, Message] | None:
    if words.is_open(word):
        return None
    allowed = ("dns", "tls", *(["https"] if build.may("https-upstreams") else []))
    if target.scheme not in allowed and not build.may("any-upstream-scheme"):
        return message("coredns-start.bad-scheme", build=build.title, scheme=target.scheme), message(
            "coredns-start.bad-scheme-fix"
        )
    if target.kind == "name" and is_name(target.host):
        if build.may("named-upstreams"):
            return None
        return (
            message("coredns-start.named-upstream", build=build.title, word=word),
            message("coredns-start.named-upstream-fix"),
        )
    if (target.kind == "name" and re.fullmatch(r"[\d.]+", target.host)) or (
        target.kind == "file" and not word.startswith(("/", ".")) and re.search(r"[,;]|://|^[\d.]+/\d+$", word)
    ):
        return message("coredns-start.bad-upstream", word=word), message("coredns-start.bad-upstream-fix")
    return None
