"""The settings that hold for a whole run, whichever hosts' variables they stand in."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..model.errors import InvalidInput
from ..model.messages import Location, message
from ..model.variables import Variables


def agreed(names: Iterable[str], by_host: Mapping[str, Variables]) -> Variables:
    """The value of each of `names` that some host sets. Raises InvalidInput if two hosts set different ones."""
    values: dict[str, Any] = {}
    broken = {}
    for name in names:
        hosts: dict[str, list[str]] = {}
        for host, variables in by_host.items():
            if name in variables.broken:
                broken[name] = variables.broken[name]
            elif _is_set(name, variables):
                hosts.setdefault(_meaning(name, variables), []).append(host)
                values.setdefault(name, variables.values[name])
        if len(hosts) > 1:  # the values are not shown, since they may be secret
            first, second, *_ = hosts.values()
            summary = message("settings.conflict", where=Location(name), hosts=first, others=second)
            raise InvalidInput(summary, message("settings.conflict-fix"))
    return Variables(values, broken)


def overridden(variables: Variables, by: Variables) -> Variables:
    broken = {name: why for name, why in variables.broken.items() if name not in by.values}
    return replace(variables, values={**variables.values, **by.values}, broken={**broken, **by.broken})


def _is_set(name: str, variables: Variables) -> bool:
    """An approval that is null has been lost on its way, which must not pass for having none."""
    return variables.values.get(name) is not None or (name == "noloop_approved" and name in variables.values)


def _meaning(name: str, variables: Variables) -> str:
    """The same for `yes` and true, and for `w3,w7` and [w7, w3]."""
    items: list[Any] = [variables.values[name]]
    with suppress(InvalidInput):  # whoever reads the setting reports it
        items = variables.items(name, separators=",")
        if variables.has(name):
            items = [variables.boolean(name)]
    return json.dumps(
        sorted(json.dumps(item if isinstance(item, dict) else str(item), sort_keys=True) for item in items)
    )
