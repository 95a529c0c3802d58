"""A chart's values: merged as Helm does, and read and edited as text that may be a template."""

import re
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

import yaml

from .documents import dig, load_one
from .errors import InvalidInput
from .yaml_writer import dump

ANY_VARIABLE = "*"  # stands for the variables of a Secret that hides even their names
_FILLED_LATER = "FILLED-LATER"
_ACTION = r"(?:\{\{(?:(?!\}\}).)*\}\}|\{%(?:(?!%\}).)*%\})"
_ACTION_LINES = re.compile(rf"^(?:[ \t]*{_ACTION})+[ \t]*$", re.MULTILINE | re.DOTALL)
_SECRET = re.compile(
    r"secret|passw|pwd|token|credential|private|cert|[a-z_-]key|^\s*key|auth(?![-_]?url)|env\b|contents|://\S*@", re.I
)
_HARMLESS = re.compile(
    rf"\s*(- )?([\w./-]+:)?\s*([\"']?{_ACTION}[\"']?|true|false|[|>]-?)?\s*|\s*secretName: [a-z0-9.-]+\s*"
)


def merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, Mapping) and isinstance(over, Mapping)):
        return over
    return {**under, **{key: merged(under.get(key), value) for key, value in over.items()}}


def nested(keys: Sequence[str], value: Any) -> Any:
    return reduce(lambda inner, key: {key: inner}, reversed(keys), value)


def without(values: Mapping[str, Any], keys: Sequence[str]) -> Mapping[str, Any]:
    """`values` must hold something under the keys."""
    others = {key: value for key, value in values.items() if key != keys[0]}
    return {**others, keys[0]: without(values[keys[0]], keys[1:])} if keys[1:] else others


def set_by_path(given: Mapping[str, Any], path: str, value: Any) -> Any:
    """What `--set PATH=VALUE` lays over the given values. A list is given whole, as it replaces the one below."""
    steps = re.findall(r"\[(\d{1,4})\]|((?:\\.|[^.\[])+)", path)
    return _set(given, [int(index) if index else key.replace("\\", "") for index, key in steps], value)


def _set(given: Any, steps: Sequence[str | int], value: Any) -> Any:
    if not steps:
        return value
    if isinstance(step := steps[0], str):
        return {step: _set(dig(given, step), steps[1:], value)}
    items = list(given) if isinstance(given, list) else []
    items += [None] * (step + 1 - len(items))
    items[step] = merged(items[step], _set(items[step], steps[1:], value))
    return items


def is_open(value: Any) -> bool:
    """Whether some of it is left to a template, to Flux's substitution or to SOPS."""
    return any(mark in str(value) for mark in (_FILLED_LATER, "${", "ENC["))


def has_only_open_words(corefile: str) -> bool:
    """Whether all that is open is Flux's variables for zones and arguments, so that the rest can be checked."""
    lines = (line.split() for line in re.sub(r"\$\{\w+\}", "\0", corefile).splitlines())
    return all(not is_open(words) and ("\0" not in words[0] or words[-1] == "{") for words in lines if words)


def unknown_lines(corefile: str, known: Collection[str]) -> list[str]:
    """The Flux variables that keep a Corefile from being checked, but for those whose value is merely hidden."""
    lines = (line for line in corefile.splitlines() if ANY_VARIABLE not in known and not has_only_open_words(line))
    used = (name for line in lines for name in re.findall(r"\$\{([A-Za-z_]\w*)", line.partition("#")[0]))
    return sorted(set(used).difference(known))


def awaits_template(value: Any) -> bool:
    return _FILLED_LATER in str(value)


def read_values(text: str, is_template: bool) -> Mapping[str, Any]:
    """Raises InvalidInput. A key that a template gives in two branches is open."""
    if not is_template:
        return load_one(text, "values")
    values = load_one(plain := _without_actions(text), "values")
    for keys in _given_twice(yaml.compose(plain, yaml.SafeLoader)) if _ACTION_LINES.search(text) else ():
        values = merged(values, nested(keys, _FILLED_LATER))
    return values


def _without_actions(text: str) -> str:
    """Each line keeps its number."""
    text = _ACTION_LINES.sub(lambda found: "\n" * found[0].count("\n"), text)
    return re.sub(_ACTION, lambda found: _FILLED_LATER + "\n" * found[0].count("\n"), text, flags=re.DOTALL)


def _given_twice(node: yaml.Node | None, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    seen = set()
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        yield from [(*above, key.value)] if key.value in seen else _given_twice(value, (*above, key.value))
        seen.add(key.value)


def with_value(text: str, keys: Sequence[str], value: Any) -> str | None:
    """The text with one value set, and each other line as it was. None if it can't be done so."""
    lines = (text if text.endswith("\n") or not text else f"{text}\n").splitlines(keepends=True)
    with suppress(InvalidInput, yaml.YAMLError):
        node, rest = yaml.compose(_without_actions(text), yaml.SafeLoader), list(keys)
        first, end, column = len(lines), len(lines), node.start_mark.column if node else 0
        while rest and isinstance(node, yaml.MappingNode) and not node.flow_style:
            key, inner = next((pair for pair in node.value if pair[0].value == rest[0]), (None, None))
            if key is None:
                break
            if len(rest) == 1 or not isinstance(inner, yaml.MappingNode) or inner.flow_style:
                first, end, column = key.start_mark.line, _line_after(lines, inner), key.start_mark.column
                break
            first = end = key.start_mark.line + 1
            node, rest, column = inner, rest[1:], inner.start_mark.column
        if re.search(_ACTION, "".join(lines[first:end])):
            return None
        lines[first:end] = [textwrap.indent(dump(nested(rest, value)), " " * column)]
        if read_values("".join(lines), True) == merged(read_values(text, True), nested(keys, value)):
            return "".join(lines)
    return None


def _line_after(lines: list[str], node: Any) -> int:
    """PyYAML's own mark for a block runs on over the comments below it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    mark = node.end_mark
    return int(mark.line) + bool(mark.line < len(lines) and lines[mark.line][: mark.column].strip())


def masked(text: str) -> str:
    """Without the values at or under a line that speaks of a secret."""
    lines, depth, opener = [], None, ""
    for line in text.splitlines(keepends=True):
        indent = len(line) - len(line.lstrip(" -"))
        if depth is not None and line.strip() and indent <= depth and not line.lstrip().startswith("value:"):
            depth = None
        is_under = depth is not None
        if not is_under and _SECRET.search(line):
            depth, opener = indent, line.strip()
        names_a_secret = opener == "secret:" and line.lstrip().startswith("name: ")
        if depth is None or names_a_secret or _HARMLESS.fullmatch(line):
            lines.append(line)
        else:
            key = re.match(r"\s*(- )?([\w.-]+: )?", line)
            lines.append(f"{key[0] if key else ''}(hidden)\n")
    return "".join(lines)
