"""A line of a Corefile that needs a change."""

from typing import NamedTuple

from ....module_utils.formats.corefile.lexer import Token
from ....module_utils.formats.corefile.parser import Directive, Server

Source = Directive | Server | Token  # a plugin or an option, a block, or an import


class Problem(NamedTuple):
    kind: str  # a fixed word for programs, such as "misspelt-plugin"
    source: Source
    says: str
    fix: str
    instead: str = ""  # the word to put in place of the source's first, if that is the whole cure

    @property
    def line(self) -> int:
        return self.source.line

    @property
    def file(self) -> str:
        return self.source.origin or "Corefile"
