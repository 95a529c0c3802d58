"""Group a Corefile's tokens into server blocks and directives, with imports expanded.

The grammar is CoreDNS's. It is stricter only where CoreDNS reads on and then misreads the rest: a quote or a
server block left open, a brace that closes nothing, and words after a directive's closing brace.
"""

from __future__ import annotations

import fnmatch
import posixpath
import re
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Iterable, Mapping

from .lexer import MAX_SIZE, Token, tokenize

CONFIG_DIR = "/etc/coredns"
MAX_NESTING = 32
MAX_IMPORT_DEPTH = 32
MAX_IMPORTS = 10_000
MAX_IMPORTED_TOKENS = 500_000

PLACEHOLDER = re.compile(r"\{\$([^{}]+)\}|\{%([^{}%]+)%\}")
_NOTHING: Mapping[str, str] = MappingProxyType({})


@dataclass(frozen=True)
class Span:
    """The tokens of a directive or a server block: its leading words, and its braces if it has any."""

    words: tuple[Token, ...]
    opening: Token | None = None
    closing: Token | None = None

    @property
    def tokens(self) -> tuple[Token, ...]:
        return self.words + tuple(brace for brace in (self.opening, self.closing) if brace)

    @property
    def start(self) -> int:
        return self.words[0].start

    @property
    def end(self) -> int:
        return (self.closing or self.words[-1]).end


@dataclass(frozen=True)
class Directive:
    """A plugin or one of its options. `origin` is the imported file that holds it, or ""."""

    name: str
    args: tuple[str, ...]
    children: tuple[Directive, ...]
    line: int
    origin: str
    span: Span = field(repr=False)


@dataclass(frozen=True)
class Server:
    """A server block."""

    keys: tuple[str, ...]
    directives: tuple[Directive, ...]
    line: int
    origin: str
    span: Span = field(repr=False)


@dataclass(frozen=True)
class Corefile:
    """A parsed Corefile. `unresolved_imports` has the patterns, as written, that matched no file."""

    text: str
    servers: tuple[Server, ...]
    unresolved_imports: tuple[str, ...]
    import_paths: tuple[str, ...]  # every file pattern, matched or not, made absolute


def parse(
    text: str,
    imports: Mapping[str, str] = _NOTHING,
    env: Mapping[str, str] = _NOTHING,
    directory: str = CONFIG_DIR,
) -> Corefile:
    """Parse a Corefile that lies in `directory`. `imports` maps paths to the text of other files."""
    stream = _Stream(text, imports, env, directory)
    blocks = []
    while stream.expand_imports():
        blocks.append(_server(stream))
    return Corefile(text, tuple(filter(None, blocks)), tuple(dict.fromkeys(stream.unresolved)), tuple(stream.matches))


def matches_import(pattern: str, path: str) -> bool:
    """Match as Go's filepath.Glob does: a wildcard never crosses a slash."""
    wanted, found = pattern.split("/"), path.split("/")
    return len(wanted) == len(found) and all(map(fnmatch.fnmatchcase, found, wanted))


class _Stream:
    """The tokens still to read. An import pushes its tokens in front of the rest."""

    def __init__(self, text: str, imports: Mapping[str, str], env: Mapping[str, str], directory: str) -> None:
        self.snippets: dict[str, list[Token]] = {}
        self.unresolved: list[str] = []
        self.matches: dict[str, list[str]] = {}  # absolute pattern -> keys of `imports`
        self._imports = imports
        self._env = env
        self._directory = directory
        self._paths = {name: posixpath.normpath(posixpath.join(directory, name)) for name in imports}
        self._files: dict[str, list[Token]] = {}
        self._pending = [(token, 0) for token in reversed(tokenize(text))]
        self._import_count = self._imported_tokens = self._substituted = 0

    def peek(self) -> Token | None:
        return self._pending[-1][0] if self._pending else None

    def take(self) -> Token:
        return self._pending.pop()[0]

    def take_if(self, text: str) -> Token | None:
        token = self.peek()
        return self.take() if token and token.text == text else None

    def peek_on_line(self) -> Token | None:
        token = self.peek()
        return token if token and not token.starts_line else None

    def value(self, token: Token) -> str:
        """Return a token's text with the known placeholders filled in."""

        def fill(match: re.Match[str]) -> str:
            value = self._env.get(match.group(1) or match.group(2), match.group())
            self._substituted += len(value)
            if self._substituted > 4 * MAX_SIZE:
                raise token.error(f"placeholders expand to more than {4 * MAX_SIZE} characters")
            return value

        return PLACEHOLDER.sub(fill, token.text) if self._env else token.text

    def expand_imports(self) -> Token | None:
        """Replace the imports that come next, and return the first other token without taking it."""
        while self._pending and self._pending[-1][0].text == "import":
            self._import(*self._pending.pop())
        return self.peek()

    def _import(self, keyword: Token, depth: int) -> None:
        pattern = self.value(self.take()) if self.peek_on_line() else ""
        if not pattern or self.peek_on_line():
            raise keyword.error("import takes exactly one snippet name, file or pattern")
        if depth >= MAX_IMPORT_DEPTH:
            raise keyword.error(f"imports are more than {MAX_IMPORT_DEPTH} deep; does {pattern} import itself?")
        self._import_count += 1
        if self._import_count > MAX_IMPORTS:
            raise keyword.error(f"there are more than {MAX_IMPORTS} imports")
        sources = [self.snippets[pattern]] if pattern in self.snippets else self._matching_files(keyword, pattern)
        for tokens in reversed(list(sources)):
            self._imported_tokens += len(tokens)
            if self._imported_tokens > MAX_IMPORTED_TOKENS:
                raise keyword.error(f"imports expand to more than {MAX_IMPORTED_TOKENS} words")
            self._pending.extend((token, depth + 1) for token in reversed(tokens))

    def _matching_files(self, keyword: Token, pattern: str) -> Iterable[list[Token]]:
        folder = posixpath.dirname(self._paths[keyword.origin]) if keyword.origin else self._directory
        absolute = posixpath.normpath(posixpath.join(folder, pattern))
        if absolute.count("*") > 1 or absolute.count("?") > 1 or "[" in absolute:
            raise keyword.error(f"an import pattern may hold only one wildcard, and no brackets: {pattern}")
        if absolute not in self.matches:
            names = [name for name, path in self._paths.items() if matches_import(absolute, path)]
            self.matches[absolute] = sorted(names, key=self._paths.__getitem__)
        if not self.matches[absolute]:
            self.unresolved.append(pattern)
        for name in self.matches[absolute]:
            if name not in self._files:
                self._files[name] = tokenize(self._imports[name], name)
            yield self._files[name]


def _server(stream: _Stream) -> Server | None:
    """Read one top-level block. Return None for a snippet, and for a block without keys."""
    words = _keys(stream)
    keys = tuple(re.sub(r",\Z", "", stream.value(word)) for word in words)
    opening = stream.take_if("{")
    if len(keys) == 1 and keys[0].startswith("(") and keys[0].endswith(")"):
        _define_snippet(stream, keys[0][1:-1], words[0], opening)
        return None
    directives, closing = _block(stream, opening, 0)
    if not words:
        return None
    return Server(keys, directives, words[0].line, words[0].origin, Span(words, opening, closing))


def _keys(stream: _Stream) -> tuple[Token, ...]:
    words: list[Token] = []
    token = stream.peek()
    after_comma = False
    while token and token.text != "{":
        if token.text == "}":
            raise token.error("'}' closes nothing")
        stream.take()
        value = stream.value(token)
        if value:
            words.append(token)
            after_comma = value.endswith(",")
        token = stream.peek_on_line() or (stream.expand_imports() if after_comma else None)
    if after_comma:
        raise words[-1].error("a zone must follow the comma")
    return tuple(words)


def _define_snippet(stream: _Stream, name: str, key: Token, opening: Token | None) -> None:
    if name in stream.snippets:
        raise key.error(f"the snippet {name} is defined twice")
    if not opening:
        raise key.error(f"the snippet {name} needs a block in braces")
    tokens: list[Token] = []
    nesting = 1
    while stream.peek():
        token = stream.take()
        nesting += {"{": 1, "}": -1}.get(token.text, 0)
        if not nesting:
            stream.snippets[name] = tokens
            return
        tokens.append(token if tokens else token._replace(starts_line=True))
    raise opening.error("'{' is never closed")


def _block(stream: _Stream, opening: Token | None, nesting: int) -> tuple[tuple[Directive, ...], Token | None]:
    """Read directives up to the closing brace. A server block without braces runs to the end."""
    if opening and nesting > MAX_NESTING:
        raise opening.error(f"blocks are nested more than {MAX_NESTING} deep")
    directives: list[Directive] = []
    while stream.expand_imports():
        closing = stream.take_if("}")
        if closing and not opening:
            raise closing.error("'}' closes nothing; a brace must stand apart from other words")
        if closing:
            return tuple(directives), closing
        directives.append(_directive(stream, nesting))
    if opening:
        raise opening.error("'{' is never closed")
    return tuple(directives), None


def _directive(stream: _Stream, nesting: int) -> Directive:
    words = [stream.take()]
    if words[0].text == "{":
        raise words[0].error("'{' follows no directive")
    while (token := stream.peek_on_line()) and token.text not in ("{", "}"):
        words.append(stream.take())
    opening = stream.take_if("{")
    children, closing = _block(stream, opening, nesting + 1) if opening else ((), None)
    name, *args = (stream.value(word) for word in words)
    stray = stream.peek_on_line()
    if stray and not nesting:
        raise stray.error(f"further words must not be on the line where {name!r} ends")
    return Directive(name, tuple(args), children, words[0].line, words[0].origin, Span(tuple(words), opening, closing))
