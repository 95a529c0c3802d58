"""What the next boot does to a node's resolver files, where that differs from what they hold now."""

from __future__ import annotations

import re

from .reader import NodeReader
from .snapshot import BootHosts

_CLOUD = "/etc/cloud"
_INSTANCE = "/var/lib/cloud/instance"
_MANAGES = re.compile(r"""^["']?manage_etc_hosts["']?[ \t]*:[ \t]*["']?(\w*)""", re.MULTILINE)
_MODULES = re.compile(r"^cloud_(init|config|final)_modules[ \t]*:(.*(?:\n(?:[ \t#-].*)?$)*)", re.MULTILINE)
_FAMILIES = {"ubuntu": "debian", "rhel": "redhat", "fedora": "redhat", "centos": "redhat", "sles": "suse"}
_WRITERS = ("systemd-resolved", "NetworkManager")
_UNIT_FOLDERS = ("/etc/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system")


def hosts_after_boot(reader: NodeReader, os_release: dict[str, str]) -> BootHosts | None:
    """None unless cloud-init writes /etc/hosts anew. Of its configuration, which holds secrets, only a path is told."""
    if not _runs_cloud_init(reader):
        return None
    paths = [f"{_CLOUD}/cloud.cfg", *reader.glob(f"{_CLOUD}/cloud.cfg.d/*.cfg")]
    paths += [f"{_INSTANCE}/vendor-cloud-config.txt", f"{_INSTANCE}/cloud-config.txt"]  # a later one wins
    texts = {path: re.sub(r"(?m)(^|[ \t])#.*|[\r\ufeff]", "", reader.optional_text(path)) for path in paths}
    settings = [(value.lower(), path) for path, text in texts.items() for value in _MANAGES.findall(text)]
    modules = dict(stage for text in texts.values() for stage in _MODULES.findall(text))
    if not settings or settings[-1][0] not in ("true", "yes", "on", "1", "template"):
        return None
    if "init" in modules and not re.search("update[-_]etc[-_]hosts", " ".join(modules.values())):
        return None
    template = _template(reader, os_release)
    if not template:
        return None
    return BootHosts(setting=settings[-1][1], template=template, hosts=_rendered(reader, template))


def _runs_cloud_init(reader: NodeReader) -> bool:
    """A removed package leaves its configuration behind."""
    root = reader.root
    if root.exists(f"{_CLOUD}/cloud-init.disabled") or root.exists("/run/cloud-init/disabled"):
        return False
    return root.is_dir(_CLOUD) and (root.is_dir("/run/cloud-init") or not root.live)


def _template(reader: NodeReader, os_release: dict[str, str]) -> str:
    names = f"{os_release.get('ID', '')} {os_release.get('ID_LIKE', '')}".split()
    paths = (f"{_CLOUD}/templates/hosts.{_FAMILIES.get(name, name)}.tmpl" for name in names)
    return next(filter(reader.root.is_file, paths), "")


def _rendered(reader: NodeReader, template: str) -> dict[str, list[str]]:
    """The cloud gives the node's own names, so those that the file has now are taken to stay."""
    short = reader.hostname.lower().partition(".")[0]
    hosts = {name: list(addresses) for name, addresses in reader.hosts.items() if name.partition(".")[0] == short}
    for line in reader.text(template).split("\n"):
        address, *names = re.sub(r"\{\{.*?\}\}|\$\{?\w+\}?", "{}", line.partition("#")[0]).split() or [""]
        for name in (name.lower().rstrip(".") for name in names if "{" not in name):
            hosts.setdefault(name, []).extend(reader.hosts.get(name, []) if "{" in address else [address])
    return hosts


def writers_not_started(reader: NodeReader) -> dict[str, str]:
    """The daemons that keep a resolv.conf under /run and that a boot won't start: "masked" or "disabled" for each."""
    states = {name: _unit_state(reader, f"{name}.service") for name in _WRITERS}
    return {name: state for name, state in states.items() if state}


def _unit_state(reader: NodeReader, unit: str) -> str:
    """A folder may be a part of a node, so only a running systemd shows that a link is missing."""
    root = reader.root
    own = f"{_UNIT_FOLDERS[0]}/{unit}"
    if reader.glob(own) and not root.is_file(own) and reader.content(own) == b"":
        return "masked"
    if not (root.live and root.is_dir("/run/systemd/system")):
        return ""
    is_installed = any(root.is_file(f"{folder}/{unit}") for folder in _UNIT_FOLDERS)
    is_wanted = any(
        reader.glob(f"{folder}/*.{kind}/{unit}") for folder in _UNIT_FOLDERS for kind in ("wants", "requires")
    )
    return "disabled" if is_installed and not is_wanted else ""
