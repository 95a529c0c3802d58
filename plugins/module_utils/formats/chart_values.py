"""The values of the rke2-coredns chart that bear on DNS. The others may be secret, and stay where they are."""

from __future__ import annotations

import json

from .yaml.nodes import YamlError, YamlNode
from .yaml.outline import Overrun, each, keys, parse, word


def prose(node: YamlNode) -> YamlNode:
    """The rule for part of a Corefile, which may well take several lines."""
    return word(node) if node.items or node.pairs else node


_ZONE = keys({"zone": word, "scheme": word, "use_tcp": word})
_PLUGIN = keys({"name": word, "parameters": prose, "configBlock": prose})
RULE = keys(
    {
        "servers": each(keys({"zones": each(_ZONE), "port": word, "plugins": each(_PLUGIN)})),
        "extraConfig": keys({"import": keys({"parameters": prose})}),
        "global": keys({"clusterDomain": word}),
        "nodelocal": keys({"enabled": word, "ip_address": word, "ipvs": word, "use_cilium_lrp": word}),
        "service": keys({"clusterIP": word}),
        "tolerations": each(keys({"key": word, "operator": word, "value": word, "effect": word})),
    }
)


def cut(text: str) -> str:
    """As JSON. Raises YamlError."""
    try:
        return json.dumps(RULE(parse(text)).value() or {})
    except Overrun:
        raise YamlError("a value runs on over several lines; check the quotes and the indentation") from None
