"""The settings that kubelets run with, from their `configz` page. One Node is asked for each kind of Node."""

from __future__ import annotations

import json
import re
from typing import Callable, Collection, Iterator

from .client import ApiError
from .objects import RUNNING_KUBELET, Object, Ref, dig, is_ready, note, ref

MOST_KINDS = 20
_TRIES = 2  # Nodes of one kind
_SETTINGS = ("resolvConf", "clusterDNS", "clusterDomain")
_BUILD = ("kubeletVersion", "osImage", "operatingSystem", "architecture", "containerRuntimeVersion")
_POOL = re.compile(r"node-role\.kubernetes\.io/.*|type|.*(pool|nodegroup|node-group|instancegroup)(-name)?")


def running(nodes: list[Object], known: Collection[str], page: Callable[[Ref, str], str]) -> Iterator[Object]:
    """For the Nodes whose names are not `known`. The largest kinds go first."""
    kinds: dict[str, list[Object]] = {}
    for node in nodes:
        if node["metadata"]["name"] not in known:
            kinds.setdefault(_kind(node), []).append(node)
    for number, alike in enumerate(sorted(kinds.values(), key=len, reverse=True)):
        names = [node["metadata"]["name"] for node in alike]
        found = note(RUNNING_KUBELET, names[0], nodes=names, readFrom="", config={}, error="no such Node is ready")
        if number >= MOST_KINDS:
            found["error"] = f"only {MOST_KINDS} kinds of Node are asked"
        else:
            for node in list(filter(is_ready, alike))[:_TRIES]:
                found.update(_asked(node["metadata"]["name"], page))
                if not found["error"]:
                    break
        yield found


def _kind(node: Object) -> str:
    labels = dig(node, "metadata", "labels") or {}
    pool = sorted((name, value) for name, value in labels.items() if _POOL.fullmatch(name))
    return json.dumps([pool, [dig(node, "status", "nodeInfo", key) for key in _BUILD]])


def _asked(name: str, page: Callable[[Ref, str], str]) -> Object:
    try:
        whole = dict(json.loads(page(ref("v1", "Node", "", name), "proxy/configz"))["kubeletconfig"])
    except ApiError as error:
        return {"error": "the kubeconfig may not get nodes/proxy" if error.status == 403 else str(error)}
    except (ValueError, KeyError, TypeError):
        return {"error": "the kubelet's configz page holds no settings"}
    return {"readFrom": name, "config": {key: whole[key] for key in _SETTINGS if key in whole}, "error": ""}
