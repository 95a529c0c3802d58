"""The view plugin's expressions: for which clients they hold.

The common forms are Python's too, once their operators are renamed. Python's parser reads them; nothing is run.
"""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from .....module_utils.formats.corefile.parser import Directive
from .....module_utils.formats.corefile.routing import Block
from ....model import go_regex
from ....model.messages import Decision
from ....model.names import any_name_in, zone_name
from .. import patterns, words
from ..arguments import Form
from ..clients import Clients, split, subnet
from ..outcomes import Question
from ..plugin import Plugin

_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|&&|\|\||!(?!=)|\b(?:not\s+)?(?:matches|contains|startsWith|endsWith)\b""")
# Comparisons that the expressions have no use for on text stand in for the operators that Python lacks.
_SPELLINGS = {"&&": "and", "||": "or", "!": "not", "matches": "is", "contains": ">", "startsWith": ">=",
              "endsWith": "<="}  # fmt: skip


class ViewDecision(Decision):
    FITS = "coredns.view-fits"
    MISSES = "coredns.view-misses"
    UNDECIDED = "coredns.view-undecided"


class Undecided(Exception):
    """The expression depends on something unknown, or has a form that is not read."""


def admitted(view: Directive, question: Question, port: int) -> tuple[Clients, Clients]:
    """The clients for whom every expression holds, and the others. Raises Undecided."""
    known = {"name": words.absolute(question.name), "type": question.type, "server_port": str(port)}
    if question.server:
        known["server_ip"] = question.server
    tests = [_parsed(" ".join(line.args)) for line in words.options(view, "expr")]
    return _holds(ast.BoolOp(ast.And(), tests), question.client, known)


@lru_cache(maxsize=1024)
def _parsed(text: str) -> ast.expr:
    if re.search(r"[<>]", re.sub(r"""'[^']*'|"[^"]*\"""", "", text)) or "\\" in text.replace("\\\\", ""):
        return ast.Constant(None)
    spelled = _TOKEN.sub(lambda token: f" {_SPELLINGS.get(token[0], token[0])} ", text)
    try:
        return ast.parse(re.sub(r"\bclass\(\)", "'IN'", spelled).strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Constant(None)


def _holds(node: ast.expr, clients: Clients, known: dict[str, str]) -> tuple[Clients, Clients]:
    match node:
        case ast.BoolOp(op, parts):
            return _combined(isinstance(op, ast.Or), parts, clients, known)
        case ast.UnaryOp(ast.Not(), part):
            return _holds(part, clients, known)[::-1]
        case ast.Call(ast.Name("incidr"), [ast.Call(ast.Name("client_ip")), cidr]):
            return _among(clients, [_text(cidr, known)])
        case ast.Compare(left, [ast.NotEq() | ast.NotIn() as op], rest):
            opposite = ast.Eq() if isinstance(op, ast.NotEq) else ast.In()
            return _holds(ast.Compare(left, [opposite], rest), clients, known)[::-1]
        case ast.Compare(left, [ast.Eq()], [right]):
            return _holds(ast.Compare(left, [ast.In()], [ast.List([right])]), clients, known)
        case ast.Compare(ast.Call(ast.Name("client_ip")), [ast.In()], [ast.List(items)]):
            return _among(clients, [_text(item, known) for item in items])
    return (clients, ()) if _is_true(node, known) else ((), clients)


def _combined(either: bool, parts: list[ast.expr], clients: Clients, known: dict[str, str]) -> tuple[Clients, Clients]:
    """A part that can't be evaluated does no harm if the others settle it for every client."""
    settled: Clients = ()
    undecided = False
    for part in parts:
        try:
            yes, no = _holds(part, clients, known)
        except Undecided:
            undecided = True
            continue
        settled, clients = (settled + yes, no) if either else (settled + no, yes)
    if undecided and clients:
        raise Undecided
    return (settled, clients) if either else (clients, settled)


def _is_true(node: ast.expr, known: dict[str, str]) -> bool:
    match node:
        case ast.Name("true" | "false" as word):
            return word == "true"
        case ast.Compare(left, [ast.In()], [ast.List(items)]):
            return _text(left, known) in [_text(item, known) for item in items]
        case ast.Compare(left, [ast.Gt()], [right]):
            return _text(right, known) in _text(left, known)
        case ast.Compare(left, [ast.GtE()], [right]):
            return _text(left, known).startswith(_text(right, known))
        case ast.Compare(left, [ast.LtE()], [right]):
            return _text(left, known).endswith(_text(right, known))
        case ast.Compare(left, [ast.Is()], [right]):
            try:
                return go_regex.parse(_text(right, known)).search(_text(left, known)) is not None
            except go_regex.PatternError as error:
                raise Undecided from error
    raise Undecided


def _text(node: ast.expr, known: dict[str, str]) -> str:
    match node:
        case ast.Constant(str(text)) if not words.is_open(text):
            return text
        case ast.Call(ast.Name(function), []) if function in known:
            return known[function]
    raise Undecided


def _among(clients: Clients, texts: list[str]) -> tuple[Clients, Clients]:
    subnets = [found for found in map(subnet, texts) if found]
    if len(subnets) < len(texts):
        raise Undecided
    return split(clients, subnets)


def _example_names(block: Block) -> Iterator[str]:
    for view in block.named("view"):
        for operator, text in re.findall(r"name\(\) (\w+|==) '([^']*)'", " ".join(words.values(view, "expr"))):
            name = zone_name(text)
            yield from patterns.example(text, block.zones) if operator == "matches" else [name, any_name_in(name)]


# It has no handler: it takes part in the choice of a block.
PLUGIN = Plugin(
    "view",
    releases=">=1.10.0",
    options="expr",
    forms={"": Form(r"\S+", "coredns-start.takes-name")},
    once="",
    example_names=_example_names,
)
