"""The operator's changes to CoreDNS among the manifests that RKE2 and k3s apply at each start."""

from __future__ import annotations

import json
import posixpath

from ...formats.yaml.nodes import Scalar, YamlError, YamlNode
from ...formats.yaml.outline import Rule, decode, each, keys, parse, word
from ...formats.yaml.parser import documents
from ..reader import NodeReader
from ..snapshot import Excerpt

_WANTED = (("HelmChartConfig", "rke2-coredns"), ("ConfigMap", "coredns-custom"))


def _prose(node: YamlNode) -> YamlNode:
    """Part of a Corefile, which may well take several lines."""
    return word(node) if node.items or node.pairs else node


_ZONE = keys({"zone": word, "scheme": word, "use_tcp": word})
_PLUGIN = keys({"name": word, "parameters": _prose, "configBlock": _prose})
_CHART_VALUES = keys(
    {
        "servers": each(keys({"zones": each(_ZONE), "port": word, "plugins": each(_PLUGIN)})),
        "extraConfig": keys({"import": keys({"parameters": _prose})}),
        "nodelocal": keys({"enabled": word, "ip_address": word, "ipvs": word, "use_cilium_lrp": word}),
        "service": keys({"clusterIP": word}),
    }
)


def read(reader: NodeReader, folder: str) -> list[Excerpt]:
    """One excerpt for each object. Of a chart's values, only those that shape the Corefile stay."""
    found = []
    for path in reader.glob(f"{folder}/*") + reader.glob(f"{folder}/*/*"):
        is_skipped = reader.root.exists(f"{path}.skip") or not path.lower().endswith((".yaml", ".yml", ".json"))
        is_packaged = posixpath.basename(path) in ("rke2-coredns.yaml", "coredns.yaml")
        content = b"" if is_skipped or is_packaged else reader.content(path) or b""
        if any(kind.encode() in content and name.encode() in content for kind, name in _WANTED):
            found += _excerpts(reader, path, content)
            reader.digest(path)
    return found


def _excerpts(reader: NodeReader, path: str, content: bytes) -> list[Excerpt]:
    try:
        text = decode(content)
        objects = [item for document in documents(text) for item in document.get("items").items or [document]]
    except YamlError as error:
        reader.report("invalid", path, error.reason, error.line)
        return []
    wanted = [item for item in objects if (item.get("kind").text, item.get("metadata", "name").text) in _WANTED]
    return [reader.excerpt(path, (text, item), _rule(item)) for item in wanted]


def _rule(item: YamlNode) -> Rule:
    parts = [key.text for key, _ in item.get("data").entries() if key.text.endswith((".server", ".override"))]
    return keys(
        {
            "apiVersion": word,
            "kind": word,
            "metadata": keys({"name": word, "namespace": word}),
            "data": keys(dict.fromkeys(parts, _prose)),
            "spec": keys({"valuesContent": _values}),
        }
    )


def _values(node: YamlNode) -> YamlNode:
    try:
        values = _CHART_VALUES(parse(node.text)).value()
    except YamlError as error:
        raise YamlError(f"valuesContent, {error}") from None
    return Scalar(json.dumps(values or {}), node.start, node.end, '"')
