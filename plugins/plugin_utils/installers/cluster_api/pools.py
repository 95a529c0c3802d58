"""What a pool's objects say about the kubelet of each machine that they make."""

import base64
import gzip
import posixpath
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ....module_utils.formats import resolv_conf
from ....module_utils.formats.resolv_conf import ResolvConf
from ....module_utils.paths import ETC_RESOLV_CONF, RESOLVED_UPLINK
from ...model.addresses import canonical
from ...model.cluster import File, KubeletFile, KubeletSetup, Node
from ...model.documents import dig, load_all, mapping_at, records_at, text_at, texts_at
from ...model.errors import InvalidInput
from ...model.messages import Message, message
from ...model.objects import Objects
from ...model.variables import Variables, parse_domain
from ...reading.kubelet import unknown_keys
from ...reading.nodes import why_unparsable
from ...reading.stand_ins import UNKNOWN_KUBELET, described
from ..kubeadm.detect import arguments
from .objects import PLACEHOLDER, Config, NameServers, configs, title

INIT, JOIN = "initConfiguration", "joinConfiguration"
_FLAGS = {"resolvConf": "resolv-conf", "clusterDNS": "cluster-dns", "clusterDomain": "cluster-domain"}


@dataclass
class Pool:
    config: Config
    sections: tuple[str, ...]  # those that set these machines up, all alike
    name: str
    unread: dict[str, None] = field(default_factory=dict)  # the files that may bear on DNS, and that can't be read

    @cached_property
    def flags(self) -> dict[str, str]:
        given = dig(self.config.spec, self.sections[0], "nodeRegistration", "kubeletExtraArgs")
        if isinstance(given, Mapping):  # the API server drops a null
            given = {name: value for name, value in given.items() if value is not None}
        return dict(arguments(given))

    @property
    def patch_folder(self) -> str:
        return text_at(self.config.spec, self.sections[0], "patches", "directory").rstrip("/")

    @cached_property
    def shipped(self) -> dict[str, Mapping[str, Any]]:
        return {text_at(entry, "path"): entry for entry in records_at(self.config.spec, "files")}

    @cached_property
    def commands(self) -> str:
        keys = ("bootCommands", "preKubeadmCommands", "postKubeadmCommands")
        return "\n".join(command for key in keys for command in texts_at(self.config.spec, key))

    def text(self, path: str) -> str | None:
        """Of a shipped file. None if it comes from a Secret, or if the image or a command has a part in it."""
        entry, encoding = self.shipped[path], text_at(self.shipped[path], "encoding")
        if not (entry.get("contentFrom") or entry.get("append") or path in self.commands):
            try:
                content = text_at(entry, "content").encode()
                content = base64.b64decode(content) if "base64" in encoding else content
                return (gzip.decompress(content) if "gzip" in encoding else content).decode()
            except (ValueError, OSError, EOFError, zlib.error):
                pass
        self.unread[path] = None
        return None

    def documents(self, path: str) -> list[Any]:
        try:
            return load_all(self.text(path) or "", path)
        except InvalidInput:  # its words might quote a secret
            self.unread[path] = None
            return []

    def patches(self, target: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
        """kubeadm's, in the order that it applies them, each as a merge patch and with its path."""
        name = re.compile(rf"{target}.*\.(yaml|json)")
        for path in sorted(self.shipped):
            if posixpath.dirname(path) == self.patch_folder and name.fullmatch(posixpath.basename(path)):
                yield from ((path, _as_merge_patch(entry)) for entry in self.documents(path))

    @cached_property
    def configured(self) -> dict[str, tuple[Any, str]]:
        """The KubeletConfiguration's keys, each with its value and its file. --config takes the place of kubeadm's."""
        if own := self.flags.get("config"):
            layers = [(own, mapping_at(entry)) for entry in (self.documents(own) if own in self.shipped else ())]
        else:
            layers = list(self.patches("kubeletconfiguration"))
        return {str(key): (value, path) for path, layer in layers for key, value in layer.items()}

    def setting(self, key: str) -> tuple[list[str], Message] | None:
        """Its values and who sets it; None if kubeadm decides."""
        if (flag := _FLAGS[key]) in self.flags:
            return [self.flags[flag]], message("model.pool-flag", flag=flag, pool=title(self.config.object))
        value, path = self.configured.get(key, (None, ""))
        source = message("model.pool-file", key=key, file=path, pool=title(self.config.object))
        return None if value is None else (texts_at(value), source)

    @cached_property
    def kubelet(self) -> KubeletFile:
        if given := self.setting("resolvConf"):
            path = "".join(given[0])
            return UNKNOWN_KUBELET if PLACEHOLDER.search(path) else KubeletFile(path, given[1])
        if self.unread or self.by_dhcp is None or ETC_RESOLV_CONF in self.shipped or "config" in self.flags:
            return UNKNOWN_KUBELET
        source = message("model.pool-dhcp", servers=self.by_dhcp.source)
        return KubeletFile(ETC_RESOLV_CONF, source)

    @property
    def by_dhcp(self) -> NameServers | None:
        """The subnet's servers, unless the pool's set-up seems to name others."""
        return None if self._sets_up_dns else self.config.name_servers

    @property
    def _sets_up_dns(self) -> bool:
        return "resolv" in self.commands or any("netplan" in path for path in self.shipped)

    @property
    def names_own_servers(self) -> bool:
        """Whether its machines seem to need none from DHCP."""
        return self._sets_up_dns or any(
            re.match(r"/etc/(resolv\.conf|systemd/resolved)", path) for path in self.shipped
        )

    @cached_property
    def files(self) -> dict[str, File]:
        """Those that the objects decide."""
        path, found = self.kubelet.path, {}
        if self.by_dhcp:
            paths = [RESOLVED_UPLINK, *([path] if path == ETC_RESOLV_CONF else [])]
            found = dict.fromkeys(paths, File(ResolvConf(self.by_dhcp.addresses)))
        if path in self.shipped:
            found.pop(path, None)
            if (text := self.text(path)) is not None and not PLACEHOLDER.search(text):
                conf = resolv_conf.parse(text)
                found[path] = File(conf, why_unparsable(conf))
        return found

    @property
    def takes_dhcp(self) -> bool:
        return self.kubelet.path in self.files and self.kubelet.path not in self.shipped

    def node(self, variables: Variables) -> Node:
        servers, domain = (self._words(key) for key in ("clusterDNS", "clusterDomain"))
        setup = KubeletSetup(
            running=self.kubelet,
            cluster_dns=tuple(map(canonical, servers)),
            domain=parse_domain("".join(domain), f"clusterDomain in {title(self.config.object)}"),
            external_cloud=self.flags.get("cloud-provider") == "external",
            ignored=tuple(unknown_keys(self.configured, title(self.config.object))),
            control_plane=self.config.control_plane,
        )
        basis = message("model.pool-predicted")
        if self.by_dhcp and self.takes_dhcp:
            basis = message("model.pool-assumed", basis=basis, servers=self.by_dhcp.source)
        return described(self.name, variables, setup, self.files, basis)

    def _words(self, key: str) -> list[str]:
        text = ",".join((self.setting(key) or ([], ""))[0])
        return [] if PLACEHOLDER.search(text) else text.replace(",", " ").split()


def pools(objects: Objects) -> list[Pool]:
    """A control plane's first machine is a pool of its own, if its kubelet is set up in another way."""
    found = []
    for config in configs(objects):
        name = title(config.object).replace(" ", "/")
        first, later = Pool(config, (INIT,), f"{name} (init)"), Pool(config, (JOIN,), f"{name} (join)")
        if not config.control_plane:
            found.append(Pool(config, (JOIN,), name))
        elif _essence(first) == _essence(later):
            found.append(Pool(config, (INIT, JOIN), name))
        else:
            found += [first, later]
    return found


def _essence(pool: Pool) -> list[Any]:
    return [pool.patch_folder, *map(pool.flags.get, ("config", *_FLAGS.values()))]


def _as_merge_patch(patch: Any) -> Mapping[str, Any]:
    """Of a JSON patch, the operations on whole keys."""
    if isinstance(patch, Mapping):
        return patch
    merged: dict[str, Any] = {}
    for operation in records_at(patch):
        *parents, key = text_at(operation, "path").strip("/").split("/")
        if parents in ([], ["spec"]) and text_at(operation, "op") in ("add", "replace", "remove"):
            (merged.setdefault("spec", {}) if parents else merged)[key] = operation.get("value")
    return merged
