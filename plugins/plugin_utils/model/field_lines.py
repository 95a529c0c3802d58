"""The line of each field of a manifest that a finding can blame: a policy's rules, and a container's settings."""

import re
from collections.abc import Iterator

import yaml

FIELD = ""  # with a field's name, the key of its line among an object's `blocks`
_FLAG = re.compile(r"--[\w.-]+")
_TO_CONTAINERS = ("spec", "template", "jobTemplate")


def field_lines(root: yaml.Node, kind: str) -> dict[tuple[str, str], int]:
    found = _rules(root, "") if kind.endswith("Policy") else _settings(root)
    return {(FIELD, name): node.start_mark.line + 1 for name, node in reversed(list(found))}


def _pairs(node: yaml.Node) -> list[tuple[yaml.Node, yaml.Node]]:
    return [pair for pair in node.value if isinstance(pair[0].value, str)] if isinstance(node, yaml.MappingNode) else []


def _items(node: yaml.Node) -> list[yaml.Node]:
    return list(node.value) if isinstance(node, yaml.SequenceNode) else []


def _rules(node: yaml.Node, above: str) -> Iterator[tuple[str, yaml.Node]]:
    """Such as spec.egress and specs[0].egress[1]."""
    for key, value in (pair for pair in _pairs(node) if above or pair[0].value in ("spec", "specs")):
        name = f"{above}{key.value}"
        parts = [(f"{name}[{number}]", item) for number, item in enumerate(_items(value))]
        yield from ((name, key), *parts)
        for field, part in () if above else parts or [(name, value)]:
            yield from _rules(part, f"{field}.")


def _settings(node: yaml.Node) -> Iterator[tuple[str, yaml.Node]]:
    for key, value in _pairs(node):
        if key.value in _TO_CONTAINERS:
            yield from _settings(value)
        elif key.value in ("containers", "initContainers"):
            yield from [(key.value, key)] if key.value == "initContainers" else ()
            yield from (found for container in _items(value) for found in _of_container(container))


def _of_container(container: yaml.Node) -> Iterator[tuple[str, yaml.Node]]:
    """A dump has many variables, so only those that may hold a host count."""
    for key, value in _pairs(container):
        if key.value == "env":
            for entry in ({name.value: text for name, text in _pairs(item)} for item in _items(value)):
                if (
                    "name" in entry
                    and "value" in entry
                    and re.search(r"[.:]|HOST", f"{entry['name'].value} {entry['value'].value}")
                ):
                    yield str(entry["name"].value), entry["value"]
        elif key.value in ("command", "args"):
            yield "args", key
            yield from ((flag[0], word) for word in _items(value) if (flag := _FLAG.match(str(word.value))))
