"""A kubelet that runs by itself, as kubeadm and Kubespray set it up."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from ...paths import ADMIN_KUBECONFIGS, KUBEADM_FLAGS_ENV, KUBESPRAY_KUBELET_ENV
from .. import machine
from ..reader import NodeReader
from ..snapshot import Flag, Kubelet
from ..systemd import Service, Word, flags_in, last_value
from . import kubelet_config, kubelet_unit

FLAGS = (
    "resolv-conf",
    "cluster-dns",
    "cluster-domain",
    "config",
    "config-dir",
    "cloud-provider",
    "node-ip",
    "hostname-override",
    "pod-manifest-path",
    "register-with-taints",
)
_MANIFESTS = "/etc/kubernetes/manifests"
_KUBECONFIG = "/etc/kubernetes/kubelet.conf"


class Installation(NamedTuple):
    kubelet: Kubelet | None = None
    static_pod_path: str = _MANIFESTS
    kubeconfig: str = _KUBECONFIG  # the kubelet's own
    admin_kubeconfig: str = ADMIN_KUBECONFIGS["kubeadm"]


def read(reader: NodeReader) -> Installation:
    running = _running_command(reader)
    service = kubelet_unit.load(reader)
    if service is None and not running:
        return Installation()
    has_service, service = service is not None, service or Service(reader, [])
    command = service.command() or running
    for path in {KUBEADM_FLAGS_ENV, KUBESPRAY_KUBELET_ENV}.intersection(service.environment_files):
        if reader.is_withheld(path):
            command = running or command
            reader.lacks(f"{path} (the kubelet's flags are taken from ps)" if running else path)
    flags, running_flags = flags_in(command, FLAGS), flags_in(running, FLAGS)
    for flag in flags + running_flags:
        if flag["name"] == "resolv-conf" and flag["value"]:
            reader.resolv_file(flag["value"])
    config, folder = (_absolute(last_value(flags, name)) for name in ("config", "config-dir"))
    configs = kubelet_config.read(reader, [*filter(None, [config]), *kubelet_config.drop_ins(reader, folder)])
    place = kubelet_unit.flag_place(service)
    for path in [*service.environment_files, place["path"]]:
        reader.digest(path)
    kubeconfig = last_value(flags_in(command, ["kubeconfig"]), "kubeconfig")
    withheld = config if config and reader.is_withheld(config) else ""
    if withheld:
        reader.lacks(withheld)
    kubelet = Kubelet(
        installer=_installer(reader, service, flags),
        configured=reader.root.exists(config) if config else bool(configs.excerpts or kubeconfig or flags or running),
        has_service=has_service,
        withheld=withheld,
        version=_version(reader, command[0].text, ask=bool(folder)),
        flags=flags,
        running_flags=running_flags,
        configs=configs.excerpts,
        drop_in_dir=folder,
        flag_place=place,
    )
    # Until an installer has written the configuration, its static pods are expected in the usual folder.
    names_folder = any("staticPodPath" in excerpt["text"] for excerpt in configs.excerpts)
    pods = last_value(flags, "pod-manifest-path", configs.static_pod_path if names_folder else _MANIFESTS)
    return Installation(kubelet, pods, kubeconfig or _KUBECONFIG)


def _absolute(path: str) -> str:
    return path and posixpath.join("/", path)


def _running_command(reader: NodeReader) -> list[Word]:
    """RKE2 starts a kubelet too, which its own reader covers."""
    commands = [process.arguments() for process in reader.running("kubelet")]
    commands += reader.sosreport.command_lines("kubelet") if reader.sosreport else []
    own = [command for command in commands if not any("/rancher/" in word for word in command)]
    return [Word(word, "the running kubelet") for command in own[:1] for word in command]


def _installer(reader: NodeReader, service: Service, flags: list[Flag]) -> str:
    files = service.environment_files
    if KUBESPRAY_KUBELET_ENV in files or last_value(flags, "config") == kubelet_unit.KUBESPRAY_CONFIG:
        return "kubespray"
    return "kubeadm" if KUBEADM_FLAGS_ENV in files or reader.root.exists(KUBEADM_FLAGS_ENV) else ""


def _version(reader: NodeReader, program: str, ask: bool) -> str:
    """Starting the kubelet's binary is slow, so it is asked only where the answer decides something."""
    if ask and reader.root.live and posixpath.basename(program) == "kubelet":
        asked = machine.program_version(program)
        if asked:
            return asked
    if program in ("/usr/bin/kubelet", "kubelet"):
        _, found, rest = reader.optional_text("/var/lib/dpkg/status").partition("Package: kubelet\n")
        entry = rest.partition("\n\n")[0]
        if found and " ok installed" in entry:
            return machine.version_in(entry.partition("\nVersion:")[2])
    image = re.search(r"kube-apiserver(?:-\w+)?:(v[\d.]+)", reader.optional_text(f"{_MANIFESTS}/kube-apiserver.yaml"))
    return machine.version_in(image[1]) if image else ""
