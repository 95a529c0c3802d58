"""A kubelet that no supported installer manages. Nothing that is written would reach it."""

from __future__ import annotations

import posixpath
from typing import NamedTuple

from ..reader import MAX_SHORT_TEXT, NodeReader
from ..snapshot import Bundle, Kubelet, Unmanaged
from ..systemd import last_value, settings, split_words, unit_path
from . import kubelet_unit

_UNITS = "/etc/systemd/system"
_ENABLED = f"{_UNITS}/multi-user.target.wants"


class _Product(NamedTuple):
    name: str
    units: str  # a pattern
    files: tuple[str, ...]  # patterns
    folder: str  # one in the path of its kubelet's program
    setting: str


_PRODUCTS = (
    _Product(
        "k0s",
        "k0s[cw]*.service",
        ("/etc/init.d/k0s[cw]*", "/var/lib/k0s/kubelet.conf", "/etc/k0s/k0s.yaml"),
        "/k0s/",
        "Set resolvConf under spec.workerProfiles[].values in k0s.yaml, or pass --resolv-conf in --kubelet-extra-args",
    ),
    _Product(
        "MicroK8s",
        "snap.microk8s.daemon-kubel*.service",
        ("/var/snap/microk8s/*/args/kubelet",),
        "/microk8s/",
        "Set --resolv-conf in /var/snap/microk8s/current/args/kubelet",
    ),
)


def read(reader: NodeReader, kubelet: Kubelet | None, bundle: Bundle | None) -> Unmanaged | None:
    """Beside a kubelet of a supported installer, files that start nothing are taken for leftovers."""
    if kubelet_unit.os_release(reader).get("ID") == "talos":
        setting = "Talos writes the kubelet's resolvConf file itself: set the name servers in the machine configuration"
        return Unmanaged(product="Talos", evidence="/etc/os-release", setting=setting)
    running = [
        word for name in ("kubelet", "kubelite") for process in reader.running(name) for word in process.arguments()[:1]
    ]
    unit = bundle.service if bundle else "kubelet" if kubelet and kubelet["configured"] else ""
    for product in _PRODUCTS:
        signs = [program for program in running if product.folder in program]
        if not (unit and reader.glob(f"{_ENABLED}/{unit}.service")):
            signs += reader.glob(f"{_ENABLED}/{product.units}")
        if not (bundle or (unit and unit_path(reader, unit))):  # a stock unit that stands in starts nothing
            signs += reader.glob(f"{_UNITS}/{product.units}")
        if not unit:
            signs += [path for pattern in product.files for path in reader.glob(pattern)]
        if signs:
            return Unmanaged(product=product.name, evidence=signs[0], setting=product.setting)
    if reader.sosreport and bundle and not (bundle.configs or last_value(bundle.flags, "resolv-conf")):
        setting = "Copy its settings into the sosreport, or audit the node itself"
        return Unmanaged(product=bundle.service, evidence="whose settings the sosreport doesn't hold", setting=setting)
    if bundle or unit:
        return None
    signs = [path for path in reader.glob(f"{_UNITS}/*.service") if _starts_kubelet(reader, path)]
    setting = "Set --resolv-conf, or resolvConf in its --config file, where that kubelet is started"
    return Unmanaged(product="another installer", evidence=signs[0], setting=setting) if signs else None


def _starts_kubelet(reader: NodeReader, path: str) -> bool:
    text = "" if path.endswith("/kubelet.service") else reader.optional_text(path)[:MAX_SHORT_TEXT]
    commands = [split_words(value) for key, value in settings(text, "Service") if key == "ExecStart" and value]
    return any(
        posixpath.basename(words[0]) in ("kubelet", "kubelet-wrapper")
        or (words[0].endswith("/snap") and words[-1].endswith((".kubelet", "kubelet.daemon")))
        for words in filter(None, commands)
    )
