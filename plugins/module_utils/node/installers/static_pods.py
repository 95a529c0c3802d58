"""The pods that a kubelet runs from files."""

from __future__ import annotations

import posixpath
import re
from functools import partial

from ...formats.yaml.nodes import Mapping, Scalar, Sequence, YamlNode
from ...formats.yaml.outline import Rules, each, keys, word, words
from ..reader import NodeReader
from ..snapshot import Excerpt
from .arguments import flag_pairs, followed_flags, public_flag, public_variable

_PORTS = each(keys(dict.fromkeys(("containerPort", "hostPort", "hostIP", "protocol"), word)))
_DNS_CONFIG = keys({"nameservers": words, "searches": words, "options": each(keys({"name": word, "value": word}))})


def read(reader: NodeReader, location: str) -> list[Excerpt]:
    """`location` is a folder or one file. Like the kubelet, take any name without a leading dot, backups too."""
    found = []
    for path in reader.listdir(location) if location and reader.root.is_dir(location) else filter(None, [location]):
        if posixpath.basename(path).startswith(".") or not _may_be_pod(reader, path):
            continue
        text, pod = reader.yaml(path)
        if pod.get("kind").text == "Pod":
            found.append(reader.excerpt(path, (text, pod), partial(_pod, reader)))
            reader.digest(path)
    return found


def _may_be_pod(reader: NodeReader, path: str) -> bool:
    """The kubelet passes over other files with a line in its log, so they are not reported."""
    return reader.root.is_file(path) and b"Pod" in (reader.content(path) or b"").replace(b"\0", b"")


def _pod(reader: NodeReader, pod: YamlNode) -> YamlNode:
    containers = each(partial(_container, reader, pod.get("spec", "volumes")))
    spec = {
        "hostNetwork": word,
        "dnsPolicy": word,
        "dnsConfig": _DNS_CONFIG,
        "hostAliases": each(keys({"ip": word, "hostnames": words})),
        "containers": containers,
        "initContainers": containers,
    }
    metadata = keys({"name": word, "namespace": word})
    return keys({"apiVersion": word, "kind": word, "metadata": metadata, "spec": keys(spec)})(pod)


def _container(reader: NodeReader, volumes: YamlNode, container: YamlNode) -> YamlNode:
    def arguments(node: YamlNode, has_program: bool = False) -> YamlNode:
        texts = [item.text for item in node.items]
        pairs = flag_pairs(texts)
        public = [(name, public_flag(name, value)) for name, value in pairs]
        values = {f"$({item.get('name').text})": item.get("value").text for item in container.get("env").items}
        filled = [(name, values.get(value, value)) for name, value in pairs]
        public += followed_flags(reader, filled, partial(_on_node, volumes, container))
        kept = [text for text in texts[:1] if has_program and re.fullmatch(r"[\w./][\w./-]*", text)]
        kept += [f"--{name}={value}" for name, value in public if value]
        return Sequence(node.start, items=[_text(node, text) for text in kept])

    rules: Rules = {"command": partial(arguments, has_program=True), "args": arguments, "env": _environment}
    return keys({"name": word, "image": word, "imagePullPolicy": word, "ports": _PORTS, **rules})(container)


def _environment(node: YamlNode) -> YamlNode:
    kept: list[YamlNode] = []
    for item in node.items:
        name = item.get("name").text
        value = public_variable(name, item.get("value").text)
        if value and re.fullmatch(r"[\w.-]+", name):
            pairs = [(_text(item, "name"), _text(item, name)), (_text(item, "value"), _text(item, value))]
            kept.append(Mapping(item.start, pairs=pairs))
    return Sequence(node.start, items=kept)


def _text(place: YamlNode, text: str) -> YamlNode:
    return Scalar(text, place.start, place.start, '"')


def _on_node(volumes: YamlNode, container: YamlNode, path: str) -> str:
    """Where a path in the container is on the node."""
    sources = {volume.get("name").text: volume.get("hostPath", "path").text for volume in volumes.items}
    mounts = {each.get("mountPath").text.rstrip("/"): each for each in container.get("volumeMounts").items}
    for target in sorted(mounts, key=len, reverse=True):
        source = sources.get(mounts[target].get("name").text)
        if source and f"{path}/".startswith(f"{target}/"):
            return posixpath.join(source, mounts[target].get("subPath").text).rstrip("/") + path[len(target) :]
    return path
