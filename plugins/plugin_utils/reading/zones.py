"""The operator's zones, and other variables whose text goes into a Corefile."""

import re
from collections.abc import Mapping

from ..model.cluster import Zone
from ..model.errors import InvalidInput
from ..model.messages import Location, message
from ..model.variables import Variables

_WORD = re.compile(r'[^\s{}"#]+')
RECORDS = "dns_etchosts"


def external_zones(variables: Variables, name: str) -> list[Zone]:
    return [_zone(record, f"{name}[{index}]") for index, record in enumerate(variables.records(name))]


def _zone(record: Mapping[str, object], source: str) -> Zone:
    fields = Variables({f"{source}.{key}": value for key, value in record.items()})
    zones, nameservers = (safe_words(fields, f"{source}.{key}") for key in ("zones", "nameservers"))
    if not zones or not nameservers:
        raise InvalidInput(message("input.zone-incomplete", where=Location(source)))
    cache = safe_line(fields.text(f"{source}.cache"), f"{source}.cache")
    return Zone(zones, nameservers, cache or None, tuple(safe_lines(fields, f"{source}.rewrite")))


def hosts_file(variables: Variables) -> str | None:
    """None if it is not set, or is built from facts that only the installer's run gathers."""
    if RECORDS in variables.broken or variables.raw(RECORDS) is None:
        return None
    text = variables.text(RECORDS) if variables.has(RECORDS) else ""
    return text and f"{text}\n"


def safe_words(variables: Variables, name: str) -> tuple[str, ...]:
    return tuple(safe_word(item, name) for item in variables.items(name, r"[ ,]+"))


def safe_word(value: object, source: str) -> str:
    word = str(value)
    if isinstance(value, (list, dict)) or not (_WORD.fullmatch(word) and word.isprintable()):
        raise InvalidInput(message("input.not-a-word", where=Location(source), value=word))
    return word


def safe_lines(variables: Variables, name: str) -> list[str]:
    items = variables.items(name, r"\n")
    if any(isinstance(item, (list, dict)) for item in items):
        raise InvalidInput(message("input.not-lines", where=Location(name)))
    return [safe_line(str(item).strip(), name) for item in items]


def safe_line(text: str, source: str) -> str:
    """A regular expression may hold braces; one that stands alone would open or close a block."""
    if not text.replace("\t", " ").isprintable() or {"{", "}"} & set(text.split()):
        raise InvalidInput(message("input.not-a-line", where=Location(source), value=text))
    return text
