"""DNS messages on the wire (RFC 1035): build a query, and read a reply that may hold anything."""

from __future__ import annotations

import ipaddress
import re
import struct
from typing import NamedTuple

TYPES = {"A": 1, "NS": 2, "CNAME": 5, "SOA": 6, "PTR": 12, "MX": 15, "TXT": 16, "AAAA": 28, "SRV": 33}
NOERROR, FORMERR, SERVFAIL, NXDOMAIN, NOTIMP, REFUSED = range(6)

_HEADER = struct.Struct("!HHHHHH")
_RECORD = struct.Struct("!HHIH")
_CLASS_IN = 1
_RESPONSE, _OPCODE, _TRUNCATED, _RECURSION_DESIRED, _RCODE = 0x8000, 0x7800, 0x0200, 0x0100, 0x000F
_POINTER = 0xC0
_MAX_NAME_BYTES = 255
_MAX_POINTERS = 127  # no name has more labels
_LABEL = re.compile(r"[a-z0-9_*/-]{1,63}")
_ODD_IN_LABEL = re.compile(rb"[^a-z0-9_*/-]")
_ODD_IN_TEXT = re.compile(rb"[^ -~]|[\\{}]")


class WireError(ValueError):
    """The bytes are no DNS reply."""


class Question(NamedTuple):
    """`name` is in lower case without the last dot; the root is "."."""

    name: str
    type: str


class Record(NamedTuple):
    name: str
    type: str
    data: str  # "" for a type that is not in TYPES


class Reply(NamedTuple):
    id: int
    rcode: int
    truncated: bool  # then its records are not read, since they may be cut anywhere
    question: Question | None  # a server may leave it out of an error
    answers: tuple[Record, ...]
    authority: tuple[Record, ...]


def question(name: str, record_type: str = "A") -> Question:
    """Check and normalise what is to be asked. Raises ValueError."""
    if record_type.upper() not in TYPES:
        raise ValueError(f"{record_type!r} is not one of the record types {', '.join(TYPES)}")
    bare = name.lower()[:-1] if name.endswith(".") and name != "." else name.lower()
    valid = name.isascii() and len(bare) <= _MAX_NAME_BYTES - 2 and all(map(_LABEL.fullmatch, bare.split(".")))
    if name != "." and not valid:
        raise ValueError(f"{name!r} is not a DNS name")
    return Question(bare, record_type.upper())


def encode_query(query_id: int, asked: Question) -> bytes:
    """Return a recursive query without EDNS, as a stub resolver sends it."""
    labels = [label.encode("ascii") for label in asked.name.split(".") if label]
    name = b"".join(bytes([len(label)]) + label for label in labels) + b"\0"
    header = _HEADER.pack(query_id, _RECURSION_DESIRED, 1, 0, 0, 0)
    return header + name + struct.pack("!HH", TYPES[asked.type], _CLASS_IN)


def parse_reply(message: bytes) -> Reply:
    """Read a reply up to its authority section. Raises WireError, and nothing else."""
    reader = _Reader(message)
    query_id, flags, questions, answers, authorities, _ = _HEADER.unpack(reader.take(_HEADER.size))
    if not flags & _RESPONSE or flags & _OPCODE:
        raise WireError("the message is not a reply to a query")
    if questions > 1:
        raise WireError("the reply has several questions")
    asked = reader.question() if questions else None
    if flags & _TRUNCATED:
        return Reply(query_id, flags & _RCODE, True, asked, (), ())
    answer_records = tuple(reader.record() for _ in range(answers))
    authority_records = tuple(reader.record() for _ in range(authorities))
    return Reply(query_id, flags & _RCODE, False, asked, answer_records, authority_records)


def _type_name(number: int) -> str:
    return next((name for name, known in TYPES.items() if known == number), f"TYPE{number}")


def _escape(odd: re.Pattern[bytes], data: bytes) -> str:
    """Write odd bytes as in a zone file, so that a server's text can't become a template or a line."""
    return odd.sub(lambda match: b"\\%03d" % match.group()[0], data).decode("ascii")


class _Reader:
    def __init__(self, message: bytes, position: int = 0) -> None:
        self._message = message
        self._position = position

    def take(self, count: int) -> bytes:
        data = self._message[self._position : self._position + count]
        if len(data) < count:
            raise WireError("the message ends too early")
        self._position += count
        return data

    def number(self) -> int:
        return int.from_bytes(self.take(2), "big")

    def name(self) -> str:
        reader, labels, size, pointers = self, [], 1, 0
        while length := reader.take(1)[0]:
            if length >= _POINTER:
                pointers += 1
                reader = _Reader(self._message, (length - _POINTER) << 8 | reader.take(1)[0])
            elif length > 63:
                raise WireError("a label is of an unknown kind")
            else:
                size += length + 1
                labels.append(_escape(_ODD_IN_LABEL, reader.take(length).lower()))
            if size > _MAX_NAME_BYTES or pointers > _MAX_POINTERS:
                raise WireError("a name is too long, or points at itself")
        return ".".join(labels) or "."

    def question(self) -> Question:
        asked = Question(self.name(), _type_name(self.number()))
        if self.number() != _CLASS_IN:
            raise WireError("the question is not of class IN")
        return asked

    def record(self) -> Record:
        name = self.name()
        type_number, record_class, _, length = _RECORD.unpack(self.take(_RECORD.size))
        record_type = _type_name(type_number) if record_class == _CLASS_IN else f"CLASS{record_class}"
        end = self._position + length
        data = self._data(record_type, end)
        if self._position != end:
            raise WireError(f"a record of type {record_type} has the wrong length")
        return Record(name, record_type, data)

    def _data(self, record_type: str, end: int) -> str:
        if record_type in ("A", "AAAA"):
            return str(ipaddress.ip_address(self.take(4 if record_type == "A" else 16)))
        if record_type in ("NS", "CNAME", "PTR"):
            return self.name()
        if record_type == "MX":
            return f"{self.number()} {self.name()}"
        if record_type == "SRV":
            return f"{self.number()} {self.number()} {self.number()} {self.name()}"
        if record_type == "SOA":
            return " ".join([self.name(), self.name(), *map(str, struct.unpack("!5I", self.take(20)))])
        if record_type == "TXT":
            parts = []
            while self._position < end:
                parts.append(self.take(self.take(1)[0]))
            return _escape(_ODD_IN_TEXT, b"".join(parts))
        self.take(end - self._position)
        return ""
