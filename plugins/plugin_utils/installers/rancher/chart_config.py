"""The values that a HelmChartConfig gives the rke2-coredns chart. Each of its sources overrides those before."""

import base64
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any, NamedTuple

from ...model.documents import load_one, mapping_at, records_at, text_at, texts_at
from ...model.errors import InvalidInput
from ...model.messages import Location, message
from ...model.objects import SYSTEM, KubeObject, Objects
from .rke2_values import SOURCE

CHART = "rke2-coredns"
Values = Mapping[str, Any]


class SecretValues(NamedTuple):
    place: Location
    values: Values | None  # None if it was not read


def chart_spec(objects: Objects) -> Values:
    config = objects.get("HelmChartConfig", CHART)
    return mapping_at(config.body, "spec") if config else {}


def values_of(spec: Values, objects: Objects) -> Values:
    layers = [load_one(text_at(spec, "valuesContent"), SOURCE), mapping_at(spec, "values")]
    return reduce(_merged, [*layers, *(secret.values or {} for secret in secret_values(spec, objects))])


def secret_values(spec: Values, objects: Objects) -> Iterator[SecretValues]:
    for named in records_at(spec, "valuesSecrets"):
        secret = objects.get("Secret", text_at(named, "name"))
        if secret is None and objects.live and named.get("ignoreUpdates") is True:
            continue  # such a Secret need not exist
        for key in texts_at(named, "keys"):
            source = f"Secret {SYSTEM}/{text_at(named, 'name')}"
            text = _content(secret, key, source) if secret else ""
            yield SecretValues(Location(source, field=key), load_one(text, source) if text else None)


def _content(secret: KubeObject, key: str, source: str) -> str:
    try:
        return text_at(secret.body, "stringData", key) or base64.b64decode(secret.data(key)).decode("utf-8-sig")
    except ValueError:
        raise InvalidInput(message("input.rke2-values-not-base64", where=Location(source, field=key))) from None


def _merged(old: Any, new: Any) -> Any:
    """As Helm does: mappings by key, and all else whole."""
    if not (isinstance(old, Mapping) and isinstance(new, Mapping)):
        return new
    return {**old, **{key: _merged(old.get(key), value) for key, value in new.items()}}
