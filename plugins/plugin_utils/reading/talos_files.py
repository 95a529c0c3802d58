"""Talos's machine configurations, their patches, and what talhelper and Omni make them from."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any

import yaml

from ..model.documents import dig, load_all, mapping_at, records_at, text_at, texts_at
from ..model.machine_configs import KIND, Given, Key, MachineConfig
from ..model.messages import Location
from ..model.names import host_of

Keys = tuple[str, ...]
Lines = Callable[[int, Keys], int]  # for a document's number and the keys in it
_MAIN_KEYS = {"version", "debug", "persist", "machine", "cluster", "sops"}
_PLACES: dict[str, dict[Key, str]] = {  # by the document's kind
    "": {key: key.value for key in Key},
    "ResolverConfig": {
        Key.NAME_SERVERS: "nameservers",
        Key.SEARCH: "searchDomains.domains",
        Key.HOST_DNS: "hostDNS.enabled",
        Key.PODS_ASK_HOST: "hostDNS.forwardKubeDNSToHost",
    },
    "StaticHostConfig": {Key.HOSTS: "hostnames"},
    "KubeletConfig": {Key.CLUSTER_DNS: "clusterDNS", Key.CLUSTER_DNS_OVERRIDE: "config.clusterDNS"},
    "KubeNetworkConfig": {Key.DOMAIN: "dnsDomain", Key.SERVICES: "serviceSubnets", Key.PODS: "podSubnets"},
    "KubeCoreDNSConfig": {Key.NO_COREDNS: "enabled"},
    "KubeClusterConfig": {Key.ENDPOINT: "endpoint"},
}
_TALHELPER = {
    Key.DOMAIN: "domain",
    Key.SERVICES: "clusterSvcNets",
    Key.PODS: "clusterPodNets",
    Key.ENDPOINT: "endpoint",
}
_OPEN = re.compile(r"\$\{|\{\{|ENC\[|\$open\b|^\$\w")
_ROLES = {"controlplane": re.compile(r"control[-_]?(plane|ler)|^cp\b"), "worker": re.compile("worker")}
_OMNI_ROLES = {"ControlPlane": "controlplane", "Workers": "worker", "Machine": "worker"}
_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def machine_configs(documents: Sequence[Any], text: str, path: str) -> list[MachineConfig]:
    """Empty for any other file, and for a patch that says nothing about DNS."""
    if not any(
        _is_talhelpers(document) or _is_omnis(document) or _kind(_as_merge(document)) is not None
        for document in documents
    ):
        return []
    try:
        trees = [tree for tree in yaml.compose_all(text, _Loader) if tree.tag != "tag:yaml.org,2002:null"]
    except yaml.YAMLError:  # JSON that is no YAML, whose lines stay unknown
        trees = []

    def lines(number: int, keys: Keys) -> int:
        return _line(trees[number], keys) if number < len(trees) else 0

    if _is_talhelpers(documents[0]):
        return list(_talhelper(documents[0], path, lines))
    if any(map(_is_omnis, documents)):
        return list(_omni(documents, path, lines))
    settings = _settings(documents, path, lines)
    main: Any = next((document for document in documents if _kind(document) == ""), {})
    role = text_at(main, "machine", "type").replace("init", "controlplane")
    role = "controlplane" if _OPEN.search(role) else role  # one template for all machines
    if role and (dig(main, "machine", "token") or dig(main, "machine", "ca")):
        return [_config(path, "", settings, machine=PurePath(path).stem, role=role)]
    names = [name.lower() for name in PurePath(path).parts[-2:]]
    role = role or next((role for role, sign in _ROLES.items() if any(map(sign.search, names))), "")
    return [_config(path, "", settings, role=role)] if settings else []


def _config(path: str, part: str, settings: Mapping[Key, Given], **more: Any) -> MachineConfig:
    body = {"kind": KIND, "metadata": {"name": f"{path}#{part}" if part else path}}
    return MachineConfig(body, path, 1, settings=settings, **more)


def _kind(document: Any) -> str | None:
    """None if it is not Talos's. A chart's values may have a key `cluster` too, but not with these settings."""
    if not isinstance(document, dict):
        return None
    if "kind" in document:
        return (
            text_at(document, "kind")
            if text_at(document, "apiVersion") == "v1alpha1" and text_at(document, "kind") in _PLACES
            else None
        )
    has_setting = set(document) <= _MAIN_KEYS and any(dig(document, *key.value.split(".")) is not None for key in Key)
    return "" if has_setting else None


def _as_merge(document: Any) -> Any:
    """A JSON patch as the document that it would add."""
    if not isinstance(document, list):
        return document
    merged: dict[str, Any] = {}
    for operation in (item for item in records_at(document) if text_at(item, "op") in ("add", "replace")):
        *parents, last = text_at(operation, "path").strip("/").split("/")
        value, holder = operation.get("value"), merged
        if parents and (last == "-" or last.isdecimal()):
            last, value = parents.pop(), [value]
        for key in parents:
            holder[key] = dict(mapping_at(holder, key))
            holder = holder[key]
        holder[last] = value
    return merged


def _settings(documents: Sequence[Any], path: str, lines: Lines) -> dict[Key, Given]:
    found: dict[Key, Given] = {}
    for number, written in enumerate(documents):
        document = _as_merge(written)
        kind = _kind(document)
        for key, place in _PLACES[kind].items() if kind is not None else ():
            keys = tuple(place.split("."))
            if (value := dig(document, *keys)) is None:
                continue
            words = _words(key, value, document)
            if key is Key.HOSTS and key in found:
                words = (*(found[key].words or ()), *(words or ()))
            is_whole = isinstance(written, list) and not re.search(rf"/{keys[-1]}/(-|\d)", str(written))
            found[key] = Given(words, Location(path, line=lines(number, keys)), kind or "", is_whole)
    return found


def _words(key: Key, value: Any, document: Any) -> tuple[str, ...] | None:
    """A host's entry is its address and its name, and an encrypted name server has its protocol in front."""
    if isinstance(value, Mapping) or _OPEN.search(str(value)):  # a mapping is a `$patch: delete`
        return None
    if isinstance(value, bool):
        return (str(value != (text_at(document, "kind") == "KubeCoreDNSConfig")).lower(),)
    if key is Key.HOSTS:
        entries = records_at(value) or [{"ip": text_at(document, "name"), "aliases": value}]
        return tuple(f"{text_at(entry, 'ip')} {name}" for entry in entries for name in texts_at(entry, "aliases"))
    if key is Key.NAME_SERVERS and records_at(value):
        servers = ((text_at(entry, "protocol"), text_at(entry, "address")) for entry in records_at(value))
        return tuple(address if protocol in ("", "Do53") else f"{protocol} {address}" for protocol, address in servers)
    return tuple(map(host_of, texts_at(value))) if key is Key.ENDPOINT else tuple(texts_at(value))


def _line(tree: yaml.Node, keys: Keys) -> int:
    """That of the last of the keys that is there."""
    line = tree.start_mark.line
    for key in keys:
        if isinstance(tree, yaml.SequenceNode) and key.isdecimal():
            tree = tree.value[int(key)]
            line = tree.start_mark.line
            continue
        pairs = tree.value if isinstance(tree, yaml.MappingNode) else []
        if not (pair := next((pair for pair in pairs if pair[0].value == key), None)):
            break
        line, tree = pair[0].start_mark.line, pair[1]
    return line + 1


def _is_talhelpers(document: Any) -> bool:
    has_keys = isinstance(document, dict) and "kind" not in document and {"clusterName", "endpoint"} <= set(document)
    return has_keys and any("ipAddress" in node for node in records_at(document, "nodes"))


def _talhelper(document: Mapping[str, Any], path: str, lines: Lines) -> Iterator[MachineConfig]:
    def given(key: Key, holder: Any, *keys: str) -> dict[Key, Given]:
        value, where = dig(holder, keys[-1]), Location(path, line=lines(0, keys))
        return {} if value is None else {key: Given(_words(key, value, {}), where, "talhelper")}

    def patches(holder: Any, *keys: str) -> Iterator[str | MachineConfig]:
        for number, text in enumerate(texts_at(holder, "patches")):
            if text.startswith("@"):
                yield os.path.normpath(PurePath(path).parent / text[1:].strip())
            else:
                yield _inline(text, path, lines(0, (*keys, "patches", str(number))))

    shared = {key: value for own, name in _TALHELPER.items() for key, value in given(own, document, name).items()}
    for number, node in enumerate(records_at(document, "nodes")):
        place, group = ("nodes", str(number)), "controlPlane" if node.get("controlPlane") is True else "worker"
        servers = given(Key.NAME_SERVERS, node, *place, "nameservers")
        servers = servers or given(Key.NAME_SERVERS, document.get(group), group, "nameservers")
        of_group = () if node.get("overridePatches") is True else patches(document.get(group), group)
        own = (*of_group, *patches(node, *place), *patches(document))
        name = text_at(node, "hostname") or str(number)
        yield _config(path, name, shared | servers, machine=name, role=group.lower(), patches=own)


def _is_omnis(document: Any) -> bool:
    return (
        text_at(document, "kind") == "Cluster" and "apiVersion" not in document and bool(mapping_at(document, "talos"))
    )


def _omni(documents: Sequence[Any], path: str, lines: Lines) -> Iterator[MachineConfig]:
    """A cluster template: each set of machines gets the cluster's patches, and then its own."""

    def patches(number: int) -> Iterator[str | MachineConfig]:
        for place, patch in enumerate(records_at(documents[number], "patches")):
            keys = ("patches", str(place), "inline")
            if file := text_at(patch, "file"):
                yield os.path.normpath(PurePath(path).parent / file)
            elif text := text_at(patch, "inline"):
                yield _inline(text, path, lines(number, keys))
            else:
                yield _config(path, "", _settings([patch.get("inline")], path, partial(within, number, keys)))

    def within(number: int, outer: Keys, _: int, keys: Keys) -> int:
        return lines(number, (*outer, *keys))

    shared = [patch for number, document in enumerate(documents) if _is_omnis(document) for patch in patches(number)]
    for number, document in enumerate(documents):
        if (kind := text_at(document, "kind")) in _OMNI_ROLES:
            name, own = text_at(document, "name") or kind, (*shared, *patches(number))
            yield _config(path, name, {}, machine=name, role=_OMNI_ROLES[kind], patches=own)


def _inline(text: str, path: str, line: int) -> MachineConfig:
    """One that is a template is no YAML yet, so the settings that it names are open."""
    if "{{" in text:
        named = (key for key in Key if key.value.split(".")[-2] in text and key.value.split(".")[-1] in text)
        return _config(path, str(line), dict.fromkeys(named, Given(None, Location(path, line=line))))
    return _config(path, str(line), _settings(load_all("\n" * line + text, path), path, lambda *_: line))
