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
from ...model.names import is_name
from ...model.routing import Block, Router, zones_in
from ...model.stock import REVERSE_ZONES
from . import words
from .arguments import argument_errors
from .listeners import keys_of
from .problems import Problem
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
    return list({(one.file, one.line, one.says): one for one in found}.values())  # a snippet's lines count once


def _missing_imports(router: Router) -> Iterator[Problem]:
    missing = [path for path in router.corefile.unresolved_imports if not re.search(r"[*?{]", path)]
    tokens = tokenize(router.corefile.text) if missing else []
    for path in missing:
        imports = [word for keyword, word in pairwise(tokens) if keyword.text == "import"]
        source = next((word for word in imports if word.text == path), imports[0])
        fix = "Mount that file or define that snippet above, or import a pattern with *, which may match nothing."
        yield Problem("missing-import", source, f"The import {path} names no file and no snippet.", fix)


def _key_errors(router: Router, build: Build) -> Iterator[Problem]:
    """A block with a view claims nothing. A zone and port may not be both bound to an address and unbound."""
    claimed: dict[tuple[str, str, int], dict[str, Block]] = {}
    for block in router.blocks:
        if words.is_open(*block.server.keys):
            continue
        for word in block.server.keys:
            dotted_zone = re.match(r"(\w+://)?\.[^:]", word) and not build.may("dotted-keys-start")
            if word.endswith(":") or ".." in word or dotted_zone:
                fix = "Write ZONE or ZONE:PORT, with no dot before the zone."
                yield Problem("bad-key", block.server, f"{word} is no zone.", fix)
        for scheme, zone, port in keys_of(block, build):
            if port > 65535 or (scheme in ("quic", "https3") and not build.may(f"{scheme}-servers")):
                says = f"{build} can't listen on {scheme}://{zone}:{port}."
                yield Problem("bad-key", block.server, says, "Choose another port or scheme.")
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
                place = f"line {first.server.line} of {first.server.origin or 'the Corefile'}"
                fix = "Put the block with the view first." if block.named("view") else "Merge the two blocks."
                fix = fix if same else "Give both blocks a bind, or neither."
                yield Problem("doubled-key", block.server, f"{zone}:{port} already has a block, on {place}.", fix)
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
            says = f"The entry for {name} comes after fallthrough, where hosts takes only options."
            yield Problem("bad-arguments", line, says, "Move fallthrough below the last entry.")
        elif not has(build, plugin, option):
            yield from _lacking_option(plugin, option, line, build)
    yield from argument_errors(directive, build)


def _nearest(word: str, known: Iterable[str]) -> str:
    return next(iter(difflib.get_close_matches(word.lower(), list(known), 1, 0.75)), "")


def _history(releases: Releases) -> str:
    return f"It went with {dotted(releases.gone)}" if releases.gone else f"It came with {dotted(releases.first)}"


def _lacking_plugin(directive: Directive, build: Build) -> Iterator[Problem]:
    name = directive.name
    successor = _SUCCESSORS.get(name, "")
    if name in PLUGINS:
        releases = (NODE_CACHE_PLUGINS if build.node_cache else PLUGINS).get(name)
        if not releases and build.is_newer_than_table and not PLUGINS[name].gone:
            return
        says = f"{build} has no plugin {name}." + (f" {_history(releases)}." if releases else "")
        fix = f"Write {successor} in its place." if successor else "Remove it, or run an image that has it."
        yield Problem("missing-plugin", directive, says, fix, "" if directive.children else successor)
    elif owners := [plugin for plugin, options in OPTIONS.items() if name in options]:
        fix = f"Move it between the braces of {' or '.join(owners)}."
        yield Problem("misplaced-option", directive, f"{name} is no plugin, but an option.", fix)
    elif directive.children and re.search("[.:]", name):
        fix = "Move the block out of the other one. Under k3s, give it a key that ends in .server."
        yield Problem("missing-plugin", directive, f"The block {name} stands inside another server block.", fix)
    elif meant := successor or _nearest(name, (plugin for plugin in PLUGINS if has(build, plugin))):
        yield Problem("misspelt-plugin", directive, f"{build} has no plugin {name}.", f"Write {meant}.", meant)
    elif not build.is_newer_than_table:
        fix = "Remove it, or run an image that was built with it."
        yield Problem("missing-plugin", directive, f"{build} has no plugin {name}.", fix)


def _lacking_option(plugin: str, option: str, line: Directive, build: Build) -> Iterator[Problem]:
    says = f"In {build}, {plugin} has no {'rule' if plugin == 'rewrite' else 'option'} {option}."
    if releases := OPTIONS[plugin].get(option):
        fix = "Remove it." if releases.gone else "Remove it, or run a newer image."
        yield Problem("missing-option", line, f"{says} {_history(releases)} of CoreDNS.", fix)
    elif option in PLUGINS:
        yield Problem("missing-option", line, says, f"Move it out of the braces of {plugin}: it is a plugin.")
    elif meant := _nearest(option, (known for known in OPTIONS[plugin] if has(build, plugin, known))):
        yield Problem("misspelt-option", line, says, f"Write {meant}.", "" if plugin == "rewrite" else meant)
    elif build.stock and not build.is_newer_than_table:
        known = ", ".join(known for known in OPTIONS[plugin] if has(build, plugin, known))
        yield Problem("missing-option", line, says, f"Remove it, or write one of: {known}." if known else "Remove it.")


def _doubled(block: Block, build: Build) -> Iterator[Problem]:
    first: dict[str, Directive] = {}
    for directive in block.server.directives:
        name = directive.name
        once = name in _ONCE or (name == "forward" and not build.may("several-forwards"))
        if once and name in first and has(build, name):
            place = f"line {first[name].line} of {first[name].origin or 'the Corefile'}"
            says = f"{build} takes one {name} in a block, and there is one on {place}."
            fix = "Give each zone a server block of its own." if name == "forward" else "Merge the two."
            yield Problem("doubled-plugin", directive, says, fix)
        first.setdefault(name, directive)


def _block_errors(block: Block, build: Build) -> Iterator[Problem]:
    for kubernetes in block.named("kubernetes"):
        zones = zones_in(kubernetes.args) or block.zones
        if all(zone.endswith(tuple(f".{reverse}" for reverse in REVERSE_ZONES)) for zone in zones):
            says = "kubernetes has only reverse zones."
            yield Problem("bad-arguments", kubernetes, says, "Put the cluster domain before them.")
        if words.options(kubernetes, "namespaces") and words.options(kubernetes, "namespace_labels"):
            says = "kubernetes has both namespaces and namespace_labels."
            yield Problem("bad-arguments", kubernetes, says, "Keep one of the two.")
    if not block.named("kubernetes") and not build.may("external-alone-starts") and build.stock:
        for external in block.named("k8s_external"):
            says = "k8s_external has no kubernetes plugin in its block."
            yield Problem("bad-arguments", external, says, "Move it to the block that has one.")


def _upstream_errors(block: Block, build: Build) -> Iterator[Problem]:
    for directive in block.named("forward", "grpc"):
        count = len(directive.args) - 1
        if count < 1 and not words.is_open(*directive.args):
            fix = f"Write a zone and then the upstreams, such as `{directive.name} . /etc/resolv.conf`."
            yield Problem("no-upstream", directive, f"{directive.name} has no upstream.", fix)
        elif count > MAX_UPSTREAMS:
            says = f"{directive.name} has {count} upstreams."
            yield Problem("too-many-upstreams", directive, says, f"Keep at most {MAX_UPSTREAMS}.")
    for forward in block.forwards:
        for word, target in forward.targets.items():
            if forward.directive.name == "forward" and (problem := _bad_upstream(word, target, build)):
                yield Problem("bad-upstream", forward.directive, *problem)


def _bad_upstream(word: str, target: Target, build: Build) -> tuple[str, str] | None:
    if words.is_open(word):
        return None
    allowed = ("dns", "tls", *(["https"] if build.may("https-upstreams") else []))
    if target.scheme not in allowed and not build.may("any-upstream-scheme"):
        return f"{build} can't forward to {target.scheme}://.", "Write a plain address, or one with tls://."
    if target.kind == "name" and is_name(target.host):
        if build.may("named-upstreams"):
            return None
        return (
            f"{build} takes no host name, such as {word}, as an upstream. That came with 1.14.4.",
            "Write its address.",
        )
    if (target.kind == "name" and re.fullmatch(r"[\d.]+", target.host)) or (
        target.kind == "file" and not word.startswith(("/", ".")) and re.search(r"[,;]|://|^[\d.]+/\d+$", word)
    ):
        return f"The upstream {word} is no address and no file.", "Write addresses, with only spaces between them."
    return None
