"""A line of a Corefile that needs a change."""

from typing import NamedTuple

from ....module_utils.formats.corefile.lexer import Token
from ....module_utils.formats.corefile.parser import Directive, Server
from ....module_utils.formats.corefile.secrets import without_secrets
from ...model.messages import Location, Message, message
from ...model.messages import Source as Origin

Source = Directive | Server | Token  # a plugin or an option, a block, or an import


class Problem(NamedTuple):
    kind: str  # a fixed word for programs, such as "misspelt-plugin"
    source: Source
    says: Message
    fix: Message
    instead: str = ""  # the word to put in place of the source's first, if that is the whole fix

    @property
    def line(self) -> int:
        return self.source.line

    @property
    def file(self) -> str:
        return self.source.origin or "Corefile"

    @property
    def subject(self) -> tuple[str, ...]:
        """What is wrong, and with which words of the Corefile. It stays the same when lines move."""
        if isinstance(self.source, Directive):
            return self.kind, self.file, self.source.name, *map(without_secrets, self.source.args)
        return self.kind, self.file, *(self.source.keys if isinstance(self.source, Server) else [self.source.text])

    def location(self, corefile: Origin) -> Location:
        return Location(corefile, self.file, self.line)


def line_of(source: Source) -> Message:
    """Another line of the same Corefile, for a problem that names two."""
    if source.origin:
        return message("coredns-start.imported-line", line=source.line, file=source.origin)
    return message("coredns-start.line", line=source.line)
