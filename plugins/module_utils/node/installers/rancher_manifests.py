"""The operator's changes to CoreDNS among the manifests that RKE2 and k3s apply at each start."""

from __future__ import annotations

import base64
import json
import posixpath
from typing import Iterator, NamedTuple

from ...formats import chart_values
from ...formats.yaml.nodes import Scalar, YamlError, YamlNode
from ...formats.yaml.outline import Rule, decode, each, keys, word, words
from ...formats.yaml.parser import documents
from ..reader import MAX_INCLUDE_DEPTH, NodeReader
from ..snapshot import Excerpt

_WANTED = (("HelmChartConfig", "rke2-coredns"), ("ConfigMap", "coredns-custom"))
_PACKAGED = {"rke2": "rke2-coredns.yaml", "k3s": "coredns.yaml"}  # written anew at each start


class Manifests(NamedTuple):
    excerpts: list[Excerpt]  # one for each object
    skipped: list[str]  # the add-ons that a .skip file keeps from being applied


class _Found(NamedTuple):
    path: str
    text: str
    item: YamlNode


def read(reader: NodeReader, folder: str, product: str) -> Manifests:
    names = {path: posixpath.basename(path) for path in _files(reader, folder)}
    skips = {name[: -len(".skip")] for name in names.values() if name.endswith(".skip")}
    paths = [
        path
        for path, name in sorted(names.items())
        if name.lower().endswith((".yaml", ".yml", ".json"))
        and name not in skips
        and path != f"{folder}/{_PACKAGED[product]}"
    ]
    excerpts = []
    for path, text, item in [found for identity in _WANTED for found in _find(reader, paths, *identity)]:
        excerpts.append(reader.excerpt(path, (text, item), _rule(item)))
        reader.digest(path)
        for named in item.get("spec", "valuesSecrets").items:
            wanted = [key.text for key in named.get("keys").items]
            excerpts += [
                _secret(reader, secret, wanted) for secret in _find(reader, paths, "Secret", named.get("name").text)
            ]
    return Manifests(excerpts, sorted(name.partition(".")[0] for name in skips))


def _files(reader: NodeReader, folder: str, depth: int = 0) -> Iterator[str]:
    for path in reader.glob(f"{folder}/*") if depth < MAX_INCLUDE_DEPTH else []:
        is_linked = reader.root.resolve(path) != posixpath.join(reader.root.resolve(folder), posixpath.basename(path))
        if not reader.root.is_dir(path):
            yield path
        elif not (is_linked and depth):
            yield from _files(reader, path, depth + 1)


def _find(reader: NodeReader, paths: list[str], kind: str, name: str) -> Iterator[_Found]:
    for path in paths:
        content = reader.content(path) or b""
        if not (kind.encode() in content and name.encode() in content):
            continue
        try:
            text = decode(content)
            items = [item for document in documents(text) for item in document.get("items").items or [document]]
        except YamlError as error:
            reader.report("invalid", path, error.reason, error.line)
            continue
        for item in items:
            if (item.get("kind").text, item.get("metadata", "name").text) == (kind, name):
                yield _Found(path, text, item)


def _rule(item: YamlNode) -> Rule:
    parts = [key.text for key, _ in item.get("data").entries() if key.text.endswith((".server", ".override"))]
    secrets = each(keys({"name": word, "keys": words, "ignoreUpdates": word}))
    return keys(
        {
            "apiVersion": word,
            "kind": word,
            "metadata": keys({"name": word, "namespace": word}),
            "data": keys(dict.fromkeys(parts, chart_values.prose)),
            "spec": keys({"valuesContent": _values, "values": chart_values.RULE, "valuesSecrets": secrets}),
        }
    )


def _values(node: YamlNode) -> YamlNode:
    try:
        return Scalar(chart_values.cut(node.text), node.start, node.end, '"')
    except YamlError as error:
        raise YamlError(f"valuesContent, {error}") from None


def _secret(reader: NodeReader, found: _Found, wanted: list[str]) -> Excerpt:
    """A stand-in that holds only those of the chart's values that bear on DNS."""
    values = {}
    for key in wanted:
        plain, encoded = (found.item.get(part, key).text for part in ("stringData", "data"))
        try:
            if plain or encoded:
                values[key] = chart_values.cut(plain or decode(base64.b64decode(encoded)))
        except (YamlError, ValueError):
            reader.report("invalid", found.path, f"the Secret's key {key} holds no chart values")
    metadata = {key: found.item.get("metadata", key).text for key in ("name", "namespace")}
    body = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": values}
    return Excerpt(path=found.path, text=json.dumps(body))
