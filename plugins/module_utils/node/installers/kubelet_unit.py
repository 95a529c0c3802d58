"""A stand-alone kubelet's service, and the place where an added flag would win."""

from __future__ import annotations

import posixpath

from ...formats import env_file
from ...paths import DEBIAN_KUBELET_ENV, KUBEADM_FLAGS_ENV, KUBESPRAY_KUBELET_ENV, OWN_KUBELET_DROP_IN, RPM_KUBELET_ENV
from ..reader import MAX_SHORT_TEXT, NodeReader
from ..snapshot import FlagPlace
from ..systemd import Service, drop_in_paths, flags_in, unit_path

KUBEADM_CONFIG = "/var/lib/kubelet/config.yaml"
KUBESPRAY_CONFIG = "/etc/kubernetes/kubelet-config.yaml"
EXTRA_ARGS = "KUBELET_EXTRA_ARGS"
_PREFERRED = (EXTRA_ARGS, "KUBELET_ARGS", "KUBELET_KUBEADM_ARGS")
_RPM_FAMILIES = {"rhel", "fedora", "centos", "suse", "amzn", "openeuler", "mariner", "azurelinux", "photon"}


def os_release(reader: NodeReader) -> dict[str, str]:
    text = reader.optional_text("/etc/os-release") or reader.optional_text("/usr/lib/os-release")
    values = env_file.parse(text[:MAX_SHORT_TEXT])
    return {key: values[key] for key in ("ID", "ID_LIKE", "VERSION_ID") if key in values}


def extra_args_file(reader: NodeReader) -> str:
    """The environment file of kubeadm's package for this distribution."""
    present = [path for path in (DEBIAN_KUBELET_ENV, RPM_KUBELET_ENV) if reader.root.exists(path)]
    release = os_release(reader)
    families = f"{release.get('ID', '')} {release.get('ID_LIKE', '')}".lower().split()
    if not families and present:
        return present[0]
    return RPM_KUBELET_ENV if _RPM_FAMILIES.intersection(families) else DEBIAN_KUBELET_ENV


def load(reader: NodeReader) -> Service | None:
    """None if there is no kubelet, or its unit is masked. Without a unit, the installer's stock one stands in."""
    path = unit_path(reader, "kubelet")
    if path and not reader.text(path):
        return None
    drop_ins = sorted({*drop_in_paths(reader, "kubelet"), OWN_KUBELET_DROP_IN}, key=posixpath.basename)
    files = [(each, reader.short_text(each)) for each in filter(None, [path, *drop_ins])]
    service = Service(reader, files)
    if not service.exec_start.text:
        service = Service(reader, _stock_unit(reader, has_package=False) + files)
    elif len(service.unexpanded()) == 1:  # the kubelet's package is there, and kubeadm's, with the drop-in, not yet
        service = Service(reader, files + _stock_unit(reader, has_package=True))
    return service if service.exec_start.text else None


def _stock_unit(reader: NodeReader, has_package: bool) -> list[tuple[str, str]]:
    traces = (KUBEADM_FLAGS_ENV, KUBEADM_CONFIG, extra_args_file(reader))
    if reader.content(KUBESPRAY_KUBELET_ENV) is not None or reader.root.exists(KUBESPRAY_CONFIG):
        source, environment_files = KUBESPRAY_KUBELET_ENV, [KUBESPRAY_KUBELET_ENV]
        variables = "$KUBELET_ADDRESS $KUBELET_HOSTNAME $KUBELET_ARGS $KUBELET_CLOUDPROVIDER"
        arguments = f"--config={KUBESPRAY_CONFIG} {variables}"
    elif has_package or any(reader.content(path) is not None for path in traces):
        source, environment_files = "kubeadm's stock unit", [KUBEADM_FLAGS_ENV, extra_args_file(reader)]
        arguments = f"--config={KUBEADM_CONFIG} $KUBELET_KUBEADM_ARGS ${EXTRA_ARGS}"
    else:
        return []
    lines = ["[Service]", *(f"EnvironmentFile=-{path}" for path in environment_files), f"ExecStart=kubelet {arguments}"]
    return [(source, "\n".join(lines))]


def flag_place(service: Service) -> FlagPlace:
    """The first variable that no later `--resolv-conf` overrides, and that a lasting file can set."""
    words = service.unexpanded()
    setters = [index for index, text in enumerate(words) if flags_in(service.expand(text), ["resolv-conf"])]
    variables = [text[1:] for text in words[max(setters, default=0) :] if text[:1] == "$" and text[1:].isidentifier()]
    for variable in [name for name in _PREFERRED if name in variables] + variables[::-1]:
        path = _file_for(service, variable)
        if path:
            return FlagPlace(path=path, variable=variable)
    return FlagPlace(path=OWN_KUBELET_DROP_IN, variable="")


def _file_for(service: Service, variable: str) -> str:
    files = service.environment_files
    source = service.environment[variable].source if variable in service.environment else ""
    if variable == EXTRA_ARGS:
        candidates = files[files.index(source) :] if source in files else files
    else:
        candidates = [source] if source in files else []
    return next((path for path in reversed(candidates) if not path.startswith(("/run/", "/var/run/", "/usr/lib/"))), "")
