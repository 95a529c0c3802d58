"""Read YAML as people save it, within limits, and without quoting it in errors: it may hold secrets."""

from __future__ import annotations

import codecs
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import yaml

from .errors import InvalidInput

MAX_BYTES = 64 * 1024 * 1024
MAX_DEPTH = 100
MAX_ALIASED_VALUES = 1_000_000

_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class _Lenient(_Loader):  # type: ignore[misc]
    """Kubernetes reads a bare `=` and dates as strings."""


for _tag in ("value", "timestamp"):
    _Lenient.add_constructor(f"tag:yaml.org,2002:{_tag}", yaml.SafeLoader.construct_yaml_str)


def decode(data: bytes, source: str) -> str:
    if len(data) > MAX_BYTES:
        raise InvalidInput(f"{source} is larger than {MAX_BYTES >> 20} MiB.", "Give only the objects that bear on DNS.")
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "")
    if not encoding and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        if encoding:
            raise InvalidInput(f"{source} starts as {encoding.upper()}, but isn't.", "Save it as UTF-8.") from None
        text = data.decode("cp1252", "replace")
    # Files that were joined with cat have a mark at the start of each.
    return text.removeprefix("\ufeff").replace("\n\ufeff", "\n")


def load_all(text: str, source: str) -> list[Any]:
    """Each document that isn't empty."""
    try:
        _check_limits(text, source)
        return [document for document in yaml.load_all(text, _Lenient) if document is not None]
    except InvalidInput:
        raise
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        where = f", line {mark.line + 1}" if mark else ""
        problem = (error.problem or "").partition("'")[0].strip()
        raise InvalidInput(f"{source}{where} is not valid YAML: {problem}.") from None
    except (yaml.YAMLError, ValueError):
        raise InvalidInput(f"{source} is not valid YAML: it has a character or a value that YAML forbids.") from None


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


def dig(value: Any, *keys: str) -> Any:
    """The value at a path of keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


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
