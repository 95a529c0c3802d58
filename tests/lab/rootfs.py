"""Debian root file systems for lab hosts. Each is built once, and hosts only ever read it."""

from collections.abc import Sequence
from pathlib import Path

from tests.lab.tools import CACHE, cached, call, tool

SUITE = "bookworm"
LIGHT_PACKAGES = ("openssh-server", "mount", "python3", "sudo", "iproute2", "procps", "dnsmasq-base", "unbound")

# mmdebstrap copies these from the machine, or makes them unique. Hosts must inherit none.
_EMPTIED = ("etc/resolv.conf", "etc/hostname", "etc/machine-id", "etc/apt/sources.list")


def light_rootfs() -> Path:
    return cached(CACHE / "rootfs", "light", (SUITE, LIGHT_PACKAGES), lambda root: bootstrap(root, LIGHT_PACKAGES))


def bootstrap(root: Path, packages: Sequence[str], *options: str) -> None:
    call(
        *("unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"),
        *(tool("mmdebstrap"), "--mode=root", "--variant=apt", f"--include={','.join(packages)}"),
        '--aptopt=APT::Sandbox::User "root"',
        "--dpkgopt=force-unsafe-io",
        *(*options, SUITE, root),
    )
    for name in _EMPTIED:
        (root / name).unlink(missing_ok=True)
        (root / name).touch(0o644)


if __name__ == "__main__":
    print(light_rootfs())
