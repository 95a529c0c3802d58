"""The comments by which a Corefile says what noloop.dns wrote for a variable.

They stand inside the blocks, since a chart's values keep no others.
"""

import re

from ....module_utils.formats.corefile import edits, parser
from ....module_utils.formats.corefile.lexer import tokenize
from ....module_utils.formats.corefile.parser import Directive, Server
from ....module_utils.formats.corefile.routing import Block
from ...model.cluster import DnsServer

BLOCK = "noloop.dns manages this block:"  # the variable follows
LINE = "noloop.dns manages the next line."
ENTRY = "# noloop.dns"  # at the end of an entry of the hosts plugin
_BLOCK_LINE = re.compile(rf"^[ \t]*# {re.escape(BLOCK)} (\w+)[ \t]*\r?\n", re.MULTILINE)
_LINE_LINE = re.compile(rf"^[ \t]*# {re.escape(LINE)}[ \t]*\r?\n", re.MULTILINE)
_COMMENT = re.compile(r"#[^\r\n]*")
_OWN_COMMENT = re.compile(r"# noloop\.dns( |$)")


def file_of(server: DnsServer, item: Server | Directive) -> str:
    return server.imports[item.origin] if item.origin else server.text


def source_of(server: DnsServer, block: Block) -> str:
    return file_of(server, block.server)[block.server.span.start : block.server.span.end]


def owner(server: DnsServer, block: Block) -> str:
    """The variable that the block was written for, or ""."""
    found = _BLOCK_LINE.search(source_of(server, block))
    return found[1] if found else ""


def with_owner(text: str, variable: str) -> str:
    """`text` is one block."""
    text = _BLOCK_LINE.sub("", text)
    return edits.add_first(text, only_block(text), [f"# {BLOCK} {variable}"])


def without_marks(text: str) -> str:
    return _LINE_LINE.sub("", _BLOCK_LINE.sub("", text))


def has_line_mark(text: str, directive: Directive) -> bool:
    end = _line_start(text, directive)
    return bool(_LINE_LINE.fullmatch(text, text.rfind("\n", 0, end - 1) + 1, end))


def has_entry_mark(text: str, entry: Directive) -> bool:
    return text[entry.span.end :].partition("\n")[0].strip() == ENTRY


def without_marked(text: str, directive: Directive) -> str:
    """Without the directive, and the mark above it."""
    start = _line_start(text, directive)
    text = edits.remove_directive(text, directive)
    return text[: text.rfind("\n", 0, start - 1) + 1] + text[start:]


def others_comments(text: str) -> str:
    """What stays of a block that is removed."""
    edges = [0, *(edge for token in tokenize(text) for edge in (token.start, token.end)), len(text)]
    gaps = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return "\n".join(found for gap in gaps for found in _COMMENT.findall(gap) if not _OWN_COMMENT.match(found))


def words(text: str) -> tuple[str, ...]:
    """Without layout and comments."""
    return tuple(token.text for token in tokenize(text))


def only_block(text: str) -> Server:
    return parser.parse(text).servers[0]


def named(text: str, plugin: str) -> list[Directive]:
    """`text` is one block."""
    return [directive for directive in only_block(text).directives if directive.name == plugin]


def is_inside(block: Block, directive: Directive) -> bool:
    """Whether it is written in that block of the Corefile itself, and not in a snippet or another file."""
    span = block.server.span
    is_before_end = not span.closing or directive.span.start < span.end
    return not (directive.origin or block.server.origin) and span.start < directive.span.start and is_before_end


def _line_start(text: str, directive: Directive) -> int:
    return text.rfind("\n", 0, directive.span.start) + 1
