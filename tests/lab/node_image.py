"""The root file system of hosts that run systemd, and the container images of the test cluster."""

import hashlib
import io
import json
import platform
import re
import tarfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from tests.lab.rootfs import LIGHT_PACKAGES, SUITE, bootstrap
from tests.lab.tools import CACHE, COREDNS_VERSION, KUBERNETES_VERSION, PROGRAMS, cached, call, tool

REGISTRY = "images.lab.test"  # only a name: images are imported, never pulled
PAUSE_IMAGE = f"{REGISTRY}/pause:3.10.1"
CLIENT_IMAGE = f"{REGISTRY}/client:1"
PYTHON_IMAGE = f"{REGISTRY}/python:3"
CONTROL_PLANE = ("kube-apiserver", "kube-controller-manager", "kube-scheduler")

_PACKAGES = (
    *LIGHT_PACKAGES,
    *("systemd", "systemd-sysv", "dbus", "ifupdown", "network-manager", "busybox-static", "bind9-dnsutils"),
    *("containerd", "runc", "containernetworking-plugins", "iptables", "conntrack"),
)
_RIVALS = "systemd-resolved resolvconf openresolv"  # they conflict, so each host installs its own from /opt/debs
_DISABLED = "NetworkManager NetworkManager-wait-online networking unbound unbound-resolvconf containerd"
# These would act on the kernel that the hosts share with the machine, or call out.
_MASKED = """
    systemd-udevd.service systemd-sysctl.service systemd-binfmt.service systemd-modules-load.service
    systemd-pstore.service systemd-random-seed.service systemd-journald-audit.socket modprobe@.service
    proc-sys-fs-binfmt_misc.mount proc-sys-fs-binfmt_misc.automount dev-hugepages.mount
    sys-kernel-config.mount sys-kernel-debug.mount sys-kernel-tracing.mount sys-fs-fuse-connections.mount
    apt-daily.timer apt-daily-upgrade.timer fstrim.timer e2scrub_all.timer e2scrub_reap.service getty.target
"""
_HOOKS = (
    f'mkdir "$1/opt/debs" && cd "$1/opt/debs" && APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get download {_RIVALS}',
    f'chroot "$1" systemctl disable {_DISABLED}',
    f'chroot "$1" systemctl mask {" ".join(_MASKED.split())}',
)


def node_rootfs() -> Path:
    hooks = [f"--customize-hook={hook}" for hook in _HOOKS]
    return cached(CACHE / "rootfs", "node", (SUITE, _PACKAGES, hooks), lambda root: bootstrap(root, _PACKAGES, *hooks))


def images() -> Path:
    """A folder with NAME.tar for each image, which hosts see under the same path."""
    return cached(PROGRAMS, "images", (KUBERNETES_VERSION, COREDNS_VERSION, node_rootfs().name), _build_images)


def python_image() -> Path:
    """The archive of an image for probe pods, which hosts see under the same path."""

    def build(folder: Path) -> None:
        folder.mkdir()
        root = node_rootfs()
        library = (path for kind in ("py", "so") for path in root.glob(f"usr/lib/python3.*/**/*.{kind}"))
        files = [f"/{path.relative_to(root)}" for path in library if not path.is_symlink()]
        _image(folder, PYTHON_IMAGE, [], ["/usr/bin/python3", *files])

    return cached(PROGRAMS, "python-image", node_rootfs().name, build) / "python.tar"


def _build_images(folder: Path) -> None:
    folder.mkdir()
    root, version = node_rootfs(), f"v{KUBERNETES_VERSION}"
    for name in CONTROL_PLANE:
        _image(folder, f"{REGISTRY}/{name}:{version}", [name])
    firewall = [f"/usr/sbin/{family}tables{verb}" for family in ("ip", "ip6") for verb in ("", "-save", "-restore")]
    firewall += [f"/{path.relative_to(root)}" for path in root.glob("usr/lib/*/xtables/*.so")]
    _image(folder, f"{REGISTRY}/kube-proxy:{version}", ["kube-proxy"], [*firewall, "/usr/sbin/conntrack"])
    _image(folder, f"{REGISTRY}/coredns:v{COREDNS_VERSION}", ["coredns"], entrypoint=["coredns"])
    _image(folder, PAUSE_IMAGE, [], ["/bin/busybox"], entrypoint=["sleep", "2147483647"])
    _image(folder, CLIENT_IMAGE, ["kubectl"], ["/bin/busybox", "/usr/bin/dig", "/usr/bin/getent"])


def _image(
    folder: Path, tag: str, programs: Iterable[str], debian: Sequence[str] = (), entrypoint: Sequence[str] = ()
) -> None:
    """One layer, in the format of `docker save`: conda-forge's programs, and Debian's with their libraries."""
    root = node_rootfs()
    wanted = ["/usr/bin/true", *debian]  # `true` brings the loader and libc
    listing = call("chroot", root, "sh", "-c", 'ldd "$@"; true', "sh", *wanted)
    files = {path: _resolve(root, path) for path in {*wanted, *re.findall(r"\s(/\S+) \(", listing)}}
    files |= {f"/usr/local/bin/{name}": tool(name).resolve() for name in programs}
    applets = call("chroot", root, "busybox", "--list").split() if "/bin/busybox" in debian else []
    layer = _layer(files, {f"bin/{name}": "busybox" for name in applets if name != "busybox"})
    config = {
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()],
        "os": "linux",
        "config": {"Entrypoint": list(entrypoint), "Env": ["PATH=/usr/local/bin:/usr/sbin:/usr/bin:/bin"]},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
    }
    manifest = [{"Config": "config.json", "RepoTags": [tag], "Layers": ["layer.tar"]}]
    with tarfile.open(folder / f"{re.split('[/:]', tag)[1]}.tar", "w") as archive:
        _add(archive, "layer.tar", layer)
        _add(archive, "config.json", json.dumps(config).encode())
        _add(archive, "manifest.json", json.dumps(manifest).encode())


def _resolve(root: Path, path: str) -> Path:
    return root / call("chroot", root, "realpath", path).strip().lstrip("/")


def _layer(files: Mapping[str, Path], links: Mapping[str, str]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as layer:
        for name, source in sorted(files.items()):
            _add(layer, name.lstrip("/"), source.read_bytes())
        for name, target in links.items():
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            layer.addfile(link)
    return buffer.getvalue()


def _add(archive: tarfile.TarFile, name: str, data: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode = len(data), 0o755
    archive.addfile(member, io.BytesIO(data))
