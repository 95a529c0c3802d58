"""Read YAML as people save it, within limits, and without quoting it in errors: it may hold secrets."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import yaml

from ...module_utils.kube.objects import dig as dig
from .errors import InvalidInput

MAX_BYTES = 64 * 1024 * 1024
MAX_DEPTH = 100
MAX_ALIASED_VALUES = 1_000_000

_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_BETWEEN_JSON = re.compile(r"(?:\s|^---$)*", re.MULTILINE)
_ONCE_IN_AN_OBJECT = ("apiVersion", "kind", "metadata", "items", "data", "spec")


class _Lenient(_Loader):  # type: ignore[misc]
    """Kubernetes reads a bare `=` and dates as strings."""


for _tag in ("value", "timestamp"):
    _Lenient.add_constructor(f"tag:yaml.org,2002:{_tag}", yaml.SafeLoader.construct_yaml_str)


class _Manifests(_Lenient):
    def construct_document(self, root: yaml.Node) -> Any:
        """Looks for repeats first, since merge keys add some that are meant."""
        for node in _outer_mappings(root):
            pairs = [(key.value, value) for key, value in node.value if isinstance(key, yaml.ScalarNode)]
            if repeat := _repeat(pairs, yaml.serialize):
                raise _Repeated(repeat[0], f", line {repeat[1].start_mark.line + 1}")
        return super().construct_document(root)


class _Repeated(Exception):
    """The key, and its place to follow the file's name."""


def _outer_mappings(node: yaml.Node) -> Iterator[yaml.MappingNode]:
    """A document, the items of a list, and their data."""
    if isinstance(node, yaml.MappingNode):
        yield node
        inner = [value for key, value in node.value if key.value in ("items", "data")]
    else:
        inner = node.value if isinstance(node, yaml.SequenceNode) else []
    for child in inner:
        yield from _outer_mappings(child)


def _repeat(pairs: Sequence[tuple[str, Any]], content: Callable[[Any], Any]) -> tuple[str, Any] | None:
    """A key whose second value hides an object or a Corefile. Charts do repeat others, such as labels."""
    first = dict(reversed(pairs))
    once = ("Corefile", *(_ONCE_IN_AN_OBJECT if "kind" in first and {"apiVersion", "metadata"} & set(first) else ()))
    again = ((key, value) for key, value in pairs if key in once and value is not first[key])
    return next(((key, value) for key, value in again if content(value) != content(first[key])), None)


def decode(data: bytes, source: str) -> str:
    if len(data) > MAX_BYTES:
        raise InvalidInput(f"{source} is larger than {MAX_BYTES >> 20} MiB.", "Give only the objects that bear on DNS.")
    text = data.decode(json.detect_encoding(data), "backslashreplace")
    # Files that were joined with cat have a mark at the start of each.
    return text.replace("\n\ufeff", "\n")


def load_all(text: str, source: str, refuse_joined: bool = False) -> list[Any]:
    """Each document that isn't empty."""
    try:
        if documents := _json_values(text, refuse_joined):
            return documents
        _check_limits(text, source)
        return [one for one in yaml.load_all(text, _Manifests if refuse_joined else _Lenient) if one is not None]
    except _Repeated as error:
        key, where = error.args
        raise InvalidInput(
            f"{source}{where}: `{key}` is given twice, and the second would hide the first.",
            "Put a line with `---` between two objects, or remove one of the two.",
        ) from None
    except InvalidInput:
        raise
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        where = f", line {mark.line + 1}" if mark else ""
        problem = (error.problem or "").partition("'")[0].strip()
        raise InvalidInput(f"{source}{where} is not valid YAML: {problem}.") from None
    except (yaml.YAMLError, ValueError):
        raise InvalidInput(f"{source} is not valid YAML: it has a character or a value that YAML forbids.") from None


def _json_values(text: str, refuse_joined: bool) -> list[Any]:
    """Empty unless all of it is JSON within our limits. YAML refuses some valid JSON, such as a surrogate pair."""

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs) and refuse_joined and (repeat := _repeat(pairs, repr)):
            raise _Repeated(repeat[0], "")
        return found

    decoder, values, place = json.JSONDecoder(object_pairs_hook=mapping), [], 0
    try:
        while (gap := _BETWEEN_JSON.match(text, place)) and gap.end() < len(text):
            value, place = decoder.raw_decode(text, gap.end())
            if not isinstance(value, (dict, list)):
                return []
            values.append(value)
    except (ValueError, RecursionError):
        return []
    level = values
    for _ in range(MAX_DEPTH):
        inner = (item for one in level for item in (one.values() if isinstance(one, dict) else one))
        if not (level := [item for item in inner if isinstance(item, (dict, list))]):
            # Half a surrogate pair could be written to no file.
            return list(json.loads(json.dumps(values, ensure_ascii=False).encode("utf-8", "replace")))
    return []


@lru_cache(maxsize=1024)
def load_one(text: str, source: str) -> Mapping[str, Any]:
    """The first document, which must be a mapping. Equal texts share the result, so don't change it."""
    documents = load_all(text, source)
    if documents and not isinstance(documents[0], dict):
        raise InvalidInput(f"{source}, line 1: expected keys and values.")
    return documents[0] if documents else {}


def _check_limits(text: str, source: str) -> None:
    """Count what the text would expand to, before anything is built."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    values = aliased = 0
    for event in yaml.parse(text, _Loader):
        problem = ""
        if isinstance(event, yaml.ScalarEvent):
            values += 1
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = MAX_ALIASED_VALUES + 1  # an alias inside its own anchor never ends
            values += 1
            problem = f"it nests deeper than {MAX_DEPTH} levels" if len(opened) > MAX_DEPTH else ""
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        elif isinstance(event, yaml.AliasEvent):
            values += sizes.get(event.anchor, 1)
            aliased += sizes.get(event.anchor, 1)
            if aliased > MAX_ALIASED_VALUES:
                problem = f"its aliases expand to more than {MAX_ALIASED_VALUES:,} values"
        if problem:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise InvalidInput(f"{source}, line {line}: {problem}.", "Write it out more plainly.")


def mapping_at(value: Any, *keys: str) -> Mapping[str, Any]:
    found = dig(value, *keys)
    return found if isinstance(found, Mapping) else {}


def records_at(value: Any, *keys: str) -> list[Mapping[str, Any]]:
    found = dig(value, *keys)
    return [item for item in found if isinstance(item, Mapping)] if isinstance(found, list) else []


def text_at(value: Any, *keys: str) -> str:
    found = dig(value, *keys)
    return "" if found is None or isinstance(found, (list, Mapping)) else str(found)


def texts_at(value: Any, *keys: str) -> list[str]:
    """A list of scalars, or one scalar, as a list."""
    found = dig(value, *keys)
    items = found if isinstance(found, list) else [found]
    return [str(item) for item in items if item is not None and not isinstance(item, (list, Mapping))]
