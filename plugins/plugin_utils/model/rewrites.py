"""CoreDNS's `rewrite name` rules."""

import re
from dataclasses import dataclass

from ...module_utils.formats.corefile.lexer import CorefileError
from ...module_utils.formats.corefile.parser import Directive
from . import go_regex
from .names import ANY, is_name, zone_name

_KINDS = ("exact", "prefix", "suffix", "substring", "regex")


@dataclass(frozen=True)
class Rewrite:
    kind: str
    pattern: str
    replacement: str
    stops: bool

    def apply(self, name: str) -> str:
        """The new name, or "" if the rule doesn't match."""
        rewritten = self._applied(name + ".")
        return zone_name(rewritten) if 0 < len(rewritten) <= 254 else ""

    @property
    def examples(self) -> list[str]:
        """Names that the rule is likely to match."""
        literal = self.pattern
        if self.kind == "regex":
            literal = re.sub(r"\([^()]*\)|(?<!\\)\.[*+]", ANY, literal).replace("\\", "").strip("^$?")
        elif self.kind == "prefix":
            literal += ANY
        return [zone_name(literal)] if is_name(zone_name(literal)) else []

    def _applied(self, name: str) -> str:
        old, new = self.pattern.lower(), self.replacement.lower()
        if self.kind == "exact":
            return new if zone_name(name) == zone_name(old) else ""
        if self.kind == "prefix":
            return new + name[len(old) :] if name.startswith(old) else ""
        if self.kind == "suffix":
            old = old.removesuffix(".") + "."
            return name[: -len(old)] + new if name.endswith(old) else ""
        if self.kind == "substring":
            return name.replace(old, new) if old in name else ""
        groups = go_regex.parse(self.pattern).search(name)
        for number, group in enumerate(groups or ()):
            new = new.replace(f"{{{number}}}", group)
        return new if groups else ""


def read_rewrite(directive: Directive) -> Rewrite | None:
    """None for a rule that changes something other than the name. Raises CorefileError."""
    words = [*directive.args, *(word for line in directive.children for word in (line.name, *line.args))]
    stops = words[:1] != ["continue"]
    if words[:1] in (["continue"], ["stop"]):
        del words[0]
    if len(words) < 3 or words[0].lower() != "name":
        return None
    if len(words) > 3 and words[1].lower() == "regex":
        try:
            go_regex.parse(words[2])
        except go_regex.PatternError as error:
            raise CorefileError(directive.line, f"the pattern of a rewrite {error}", directive.origin) from None
    if len(words) > 3 and words[1].lower() in _KINDS:
        return Rewrite(words[1].lower(), words[2], words[3], stops)
    return Rewrite("exact", words[1], words[2], stops)
