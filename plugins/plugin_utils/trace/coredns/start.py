"""Why a CoreDNS, or a node cache, doesn't start on its Corefile."""

import difflib
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ....module_utils.formats.corefile.lexer import tokenize
from ....module_utils.formats.corefile.parser import Directive
from ....module_utils.formats.corefile.routing import Block, Router
from ...model.messages import Message, message
from . import words
from .arguments import argument_errors
from .listeners import keys_of
from .problems import Problem, line_of
from .registry import NODE_CACHE_RELEASES, OPTIONS, RELEASES, has, plugin_named, plugins_of
from .versions import Build, Releases, dotted, releases, table

_DOTTED_KEYS_START = releases("<1.8.7")
_LATE_VIEWS_START = releases(">=1.14.3")
_NEW_SCHEMES = table("quic>=1.11.0 https3>=1.13.2")
_SUCCESSORS = {"proxy": "forward", "metrics": "prometheus"}


def start_errors(router: Router, build: Build, files_read: bool = True) -> list[Problem]:
    """`files_read` tells whether the Corefile was parsed with every file that is mounted beside it."""
    found = [*(_missing_imports(router) if files_read else ()), *_key_errors(router, build)]
    for block in router.blocks:
        for directive in block.server.directives:
            found += _directive_errors(directive, build)
        found += _doubled(block, build)
        for plugin in plugins_of(block):
            found += plugin.start_errors(block, build) if has(build, plugin.name) else ()
    distinct = {(problem.file, problem.line, problem.says): problem for problem in found}  # blocks may share a snippet
    return list(distinct.values())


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
            dotted_zone = re.match(r"(\w+://)?\.[^:]", word) and not build.may(_DOTTED_KEYS_START)
            if word.endswith(":") or ".." in word or dotted_zone:
                fix = message("coredns-start.bad-zone-fix")
                yield Problem("bad-key", block.server, message("coredns-start.bad-zone", word=word), fix)
        for scheme, zone, port in keys_of(block, build):
            if port > 65535 or (scheme in _NEW_SCHEMES and not build.may(_NEW_SCHEMES[scheme])):
                says = message("coredns-start.bad-listener", build=build.title, scheme=scheme, zone=zone, port=port)
                yield Problem("bad-key", block.server, says, message("coredns-start.bad-listener-fix"))
            taken = claimed.setdefault((scheme, zone, port), {})
            binds = [bind for bind in block.binds if bind] or [""]
            is_late_view = block.named("view") and build.may(_LATE_VIEWS_START)
            same = [] if is_late_view else [bind for bind in binds if bind in taken]
            mixed = [bind for bind in taken if (bind == "") != (binds == [""])]
            first = next((taken[bind] for bind in same + mixed), None)
            if first:
                says = message("coredns-start.doubled-key", zone=zone, port=port, place=line_of(first.server))
                key = "coredns-start.view-first-fix" if block.named("view") else "coredns-start.merge-blocks-fix"
                fix = message(key if same else "coredns-start.bind-both-fix")
                yield Problem("doubled-key", block.server, says, fix)
            elif not block.named("view"):
                taken.update(dict.fromkeys(binds, block))


def _directive_errors(directive: Directive, build: Build) -> Iterator[Problem]:
    plugin = directive.name
    if words.is_open(plugin) or not plugin:
        return
    if not has(build, plugin):
        yield from _lacking_plugin(directive, build)
        return
    for option, line in plugin_named(plugin).option_lines(directive):
        if not has(build, plugin, option):
            yield from _lacking_option(plugin, option, line, build)
    yield from argument_errors(directive, plugin_named(plugin).forms)


def _nearest(word: str, known: Iterable[str]) -> str:
    return next(iter(difflib.get_close_matches(word.lower(), list(known), 1, 0.75)), "")


def _history(span: Releases) -> Message:
    if span.gone:
        return message("coredns-start.went", release=dotted(span.gone))
    return message("coredns-start.came", release=dotted(span.first))


def _lacking_plugin(directive: Directive, build: Build) -> Iterator[Problem]:
    name = directive.name
    successor = _SUCCESSORS.get(name, "")
    says = message("coredns-start.missing-plugin", build=build.title, name=name)
    if name in RELEASES:
        span = (NODE_CACHE_RELEASES if build.node_cache else RELEASES).get(name)
        if not span and build.is_newer_than_table and not RELEASES[name].gone:
            return
        says = message("coredns-start.with-history", what=says, history=_history(span)) if span else says
        fix = message("coredns-start.successor-fix" if successor else "coredns-start.other-image-fix", plugin=successor)
        yield Problem("missing-plugin", directive, says, fix, "" if directive.children else successor)
    elif owners := [plugin for plugin, options in OPTIONS.items() if name in options]:
        fix = message("coredns-start.misplaced-option-fix", plugins=owners)
        yield Problem("misplaced-option", directive, message("coredns-start.misplaced-option", name=name), fix)
    elif directive.children and re.search("[.:]", name):
        fix = message("coredns-start.nested-block-fix")
        yield Problem("missing-plugin", directive, message("coredns-start.nested-block", name=name), fix)
    elif meant := successor or _nearest(name, (plugin for plugin in RELEASES if has(build, plugin))):
        yield Problem("misspelt-plugin", directive, says, message("coredns-start.misspelt-fix", meant=meant), meant)
    elif not build.is_newer_than_table:
        yield Problem("missing-plugin", directive, says, message("coredns-start.custom-image-fix"))


def _lacking_option(plugin: str, option: str, line: Directive, build: Build) -> Iterator[Problem]:
    key = "coredns-start.no-rule" if plugin == "rewrite" else "coredns-start.no-option"
    says = message(key, build=build.title, plugin=plugin, option=option)
    if span := OPTIONS[plugin].get(option):
        fix = message("coredns-start.remove-fix") if span.gone else message("coredns-start.newer-image-fix")
        says = message("coredns-start.with-history", what=says, history=_history(span))
        yield Problem("missing-option", line, says, fix)
    elif option in RELEASES:
        yield Problem("missing-option", line, says, message("coredns-start.misplaced-plugin-fix", plugin=plugin))
    elif meant := _nearest(option, (known for known in OPTIONS[plugin] if has(build, plugin, known))):
        fix = message("coredns-start.misspelt-fix", meant=meant)
        yield Problem("misspelt-option", line, says, fix, "" if plugin == "rewrite" else meant)
    elif build.stock and not build.is_newer_than_table:
        known = [known for known in OPTIONS[plugin] if has(build, plugin, known)]
        fix = message("coredns-start.known-options-fix", known=known) if known else message("coredns-start.remove-fix")
        yield Problem("missing-option", line, says, fix)


def _doubled(block: Block, build: Build) -> Iterator[Problem]:
    first: dict[str, Directive] = {}
    for directive in block.server.directives:
        name = directive.name
        if name in first and has(build, name) and _takes_one(build, name):
            place = line_of(first[name])
            says = message("coredns-start.doubled-plugin", build=build.title, name=name, place=place)
            fix = message("coredns-start.own-block-fix") if name == "forward" else message("coredns-start.merge-fix")
            yield Problem("doubled-plugin", directive, says, fix)
        first.setdefault(name, directive)


def _takes_one(build: Build, plugin: str) -> bool:
    once = plugin_named(plugin).once
    return once is not None and build.does(releases(once))
