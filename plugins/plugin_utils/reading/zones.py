"""The operator's zones, and other variables whose text goes into a Corefile."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ..model.addresses import canonical, parse_address
from ..model.cluster import Zone
from ..model.errors import InvalidInput
from ..model.messages import Location, message
from ..model.names import is_name, zone_name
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


class Record(NamedTuple):
    address: str
    name: str


def read_records(variables: Variables) -> list[Record] | None:
    """None if the variable is not set."""
    if variables.raw(RECORDS) is None:
        return None
    records = []
    for line in (hosts_file(variables) or "").lstrip("\ufeff").splitlines():
        if words := line.partition("#")[0].split():
            names = [zone_name(word) for word in words[1:]]
            is_plain = parse_address(words[0]) and "%" not in words[0]
            if not (is_plain and names and all(is_name(name.removeprefix("*.")) for name in names)):
                raise InvalidInput(message("declared.not-a-record", where=Location(RECORDS), value=line.strip()))
            records += [Record(canonical(words[0]), name) for name in names]
    return list(dict.fromkeys(records))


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
