"""The host names that a node must resolve by itself. Of the files that name them, nothing else is told."""

from __future__ import annotations

import posixpath
import re
from typing import Iterator

from ..dns.addresses import is_address, public_host
from .installers.arguments import auth_urls, servers_of
from .reader import NodeReader
from .snapshot import NameInUse

_CONTAINERD = "/etc/containerd/config.toml"
_CLOUD_CONFIGS = ("cloud.conf", "cloud_config", "cloud-config")
_TOML_SETTING = re.compile(
    r"""^[ \t]*(?:(?:server|location|sandbox_image|sandbox|pause_image)[ \t]*=(.*)
              |endpoint[ \t]*=[ \t]*\[([^\]]{0,4096})
              |\[host\.(.*))""",
    re.MULTILINE | re.VERBOSE,
)


def read(reader: NodeReader, kubeconfig: str, registries: str) -> list[NameInUse]:
    """`kubeconfig` is the kubelet's, and `registries` an installer's file of mirrors."""
    urls = [("API endpoint", url, kubeconfig) for url in servers_of(reader.yaml(kubeconfig)[1])]
    urls += [("registry", url, path) for url, path in _runtime_registries(reader)]
    if registries:
        mirrors = reader.yaml(registries)[1].get("mirrors").entries()
        urls += [("registry", item.text, registries) for _, mirror in mirrors for item in mirror.get("endpoint").items]
    for path in (f"/etc/kubernetes/{name}" for name in _CLOUD_CONFIGS):
        urls += [("Keystone", url, path) for url in auth_urls(reader, path)]
    names: dict[tuple[str, str], NameInUse] = {}
    for purpose, url, source in urls:
        name = public_host(url)
        if name not in ("", "localhost") and not is_address(name):
            names.setdefault((name, purpose), NameInUse(name=name, purpose=purpose, source=source))
    return list(names.values())


def _runtime_registries(reader: NodeReader) -> Iterator[tuple[str, str]]:
    """Registries and mirrors in containerd's and CRI-O's TOML files."""
    folders = re.findall(r"""(?m)^[ \t]*config_path[ \t]*=[ \t]*["'](/[^"'\n]*)""", reader.text(_CONTAINERD))
    folders = ":".join(folders or ["/etc/containerd/certs.d"]).split(":")
    patterns = [f"{folder}/*/hosts.toml" for folder in folders]
    if reader.root.is_dir("/etc/crio"):  # Podman reads /etc/containers too, and is no part of the cluster
        patterns += ["/etc/crio/crio.conf", "/etc/crio/crio.conf.d/*"]
        patterns += ["/etc/containers/registries.conf", "/etc/containers/registries.conf.d/*.conf"]
    for path in [_CONTAINERD, *(path for pattern in patterns for path in reader.glob(pattern))]:
        text = re.sub(r"(?m)(^|[ \t])#.*", "", reader.text(path))
        for setting in _TOML_SETTING.findall(text):
            for value in re.findall(r"""["']([^"'\s]+)["']""", "".join(setting)):
                if "://" in value or "." in value.partition("/")[0].partition(":")[0]:
                    yield value if "://" in value else value.partition("/")[0], path
        if posixpath.basename(path) == "hosts.toml" and not re.search(r"(?m)^\s*server\s*=", text):
            yield posixpath.basename(posixpath.dirname(path)), path
