"""The entries of noloop_expect."""

from typing import Any

from ...module_utils.formats.corefile.words import parse_target
from ..model.cluster import ExpectedRoute
from ..model.errors import InvalidInput
from ..model.messages import Location, message
from ..model.variables import Variables, did_you_mean

_KEYS = ("name", "from", "via", "address")


def read_expectations(variables: Variables) -> tuple[ExpectedRoute, ...]:
    return tuple(dict.fromkeys(map(_expectation, variables.items("noloop_expect"))))


def _expectation(entry: Any) -> ExpectedRoute:
    fields = entry if isinstance(entry, dict) else {"name": entry}
    for key in fields.keys() - _KEYS:
        hint = did_you_mean(str(key), _KEYS)
        raise InvalidInput(
            message("input.unknown-key", where=Location("noloop_expect"), value=str(key), keys=_KEYS, hint=hint)
        )
    name, client, via, address = (f"noloop_expect's {key}" for key in _KEYS)
    given = Variables({f"noloop_expect's {key}": value for key, value in fields.items()})
    for word in given.words(via):
        if parse_target(word).kind != "address":
            raise InvalidInput(message("input.not-an-address", where=Location(via), value=word))
    if ("address" in fields and not given.words(address)) or fields.get("via", []) in (None, ""):
        raise InvalidInput(message("expected.empty"), message("expected.empty-fix"))
    servers = tuple(given.words(via)) if "via" in fields else None
    return ExpectedRoute(query_name(given, name), given.text(client, "pod"), servers, given.addresses(address))


def query_name(variables: Variables, name: str) -> str:
    """With its final dot, if it has one: that switches the search list off."""
    if not variables.domain(name):
        raise InvalidInput(message("input.no-name", where=Location(name)), message("input.no-name-fix"))
    return variables.domain(name) + "." * variables.text(name).endswith(".")
