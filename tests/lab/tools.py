"""Programs that the tests need, installed on first use into a cache folder.

    tool("coredns")    # -> Path. See CONDA, DEBIAN and GIVEN for the names.

Nothing is installed on the machine itself, no service is started, and no root is needed.
The cache is $NOLOOP_LAB_CACHE, or ~/.cache/noloop-lab. A program that can't be had raises LabError.
`python -m tests.lab.tools NAME...` prints the paths.
"""

import asyncio
import fcntl
import functools
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from tests.lab import netns

CACHE = Path(
    os.environ.get("NOLOOP_LAB_CACHE") or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "noloop-lab")
).resolve()
PROGRAMS = CACHE / "programs"

COREDNS_VERSION = "1.8.4"
KUBERNETES_VERSION = "1.34.3"

CONDA = {
    "coredns": f"coredns={COREDNS_VERSION}",
    "etcd": "etcd=3.4.16",
    "etcdctl": "etcd=3.4.16",
    "go": "go-nocgo=1.24",
    "helm": "kubernetes-helm>=3.15",
    "kubectl": f"kubernetes-client={KUBERNETES_VERSION}",
    "kustomize": "kustomize>=5",
    "python3.8": "python=3.8",
    "python3.12": "python=3.12",
    "python3.13": "python=3.13",
    **dict.fromkeys(
        ["kubeadm", "kubelet", "kube-proxy", "kube-apiserver", "kube-controller-manager", "kube-scheduler"],
        f"kubernetes-server={KUBERNETES_VERSION} kubernetes-node={KUBERNETES_VERSION}",
    ),
}
GIVEN = {  # the user builds these, and names each by a variable
    "coredns": "NOLOOP_COREDNS",
    "node-cache": "NOLOOP_NODE_CACHE",
    "openstack-cloud-controller-manager": "NOLOOP_OCCM",
}
DEBIAN = {
    "dig": "bind9-dnsutils",
    "dnsmasq": "dnsmasq-base",
    "gcc": "gcc",
    "ip": "iproute2",
    "mmdebstrap": "mmdebstrap",
    "musl-gcc": "musl-tools",
    "nft": "nftables",
    "shellcheck": "shellcheck",
    "ssh": "openssh-client",
    "ssh-keygen": "openssh-client",
    "sshd": "openssh-server",
    "unbound": "unbound",
    "unbound-checkconf": "unbound",
}


class LabError(RuntimeError):
    """The lab could not be set up, or a command in it failed."""


def tool(name: str) -> Path:
    """The path of a program, which is installed first if need be."""
    if name in GIVEN and (name not in CONDA or os.environ.get(GIVEN[name])):
        path = _given(name)
    elif name in CONDA:
        path = _conda(CONDA[name]) / "bin" / name
    elif name in DEBIAN:
        found = shutil.which(name, path="/usr/sbin:/usr/bin:/sbin:/bin")
        path = Path(found) if found else _debian(DEBIAN[name]) / "launch" / name
    else:
        raise LabError(f"unknown tool {name!r}; known: {', '.join(sorted({*CONDA, *DEBIAN, *GIVEN}))}")
    if not os.access(path, os.X_OK):
        raise LabError(f"{name} is missing from {path.parent}; remove {PROGRAMS} to install it again")
    return path


@functools.cache
def coredns_version() -> str:
    return re.search(r"CoreDNS-(\d+\.\d+\.\d+)", call(tool("coredns"), "-version"))[1]


def cached(parent: Path, name: str, recipe: object, build: Callable[[Path], None]) -> Path:
    """A folder that `build` creates once per recipe, however many processes ask at the same time."""
    folder = parent / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:8]}"
    done = Path(f"{folder}.done")
    if done.exists():
        return folder
    parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            if folder.exists():
                call("rm", "-rf", "--one-file-system", folder)
            with netns.visiting(netns.MACHINE):  # the caller may be inside a lab, which reaches no package
                build(folder)
            done.touch()
    return folder


def call(*argv: str | Path, **options) -> str:
    """Run a set-up command on this machine and return its output."""
    try:
        result = subprocess.run(argv, capture_output=True, text=True, timeout=1200, check=False, **options)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise LabError(f"cannot run {argv[0]}: {error}") from error
    if result.returncode:
        raise LabError(f"{shlex.join(map(str, argv))} failed:\n{result.stdout[-3000:]}{result.stderr[-3000:]}")
    return result.stdout


def _given(name: str) -> Path:
    """A copy among the other programs, which is the one folder of this machine that every lab host sees."""
    value = os.environ.get(GIVEN[name], "")
    if not (os.path.isfile(value) and os.access(value, os.X_OK)):
        raise LabError(f"{GIVEN[name]} must be the path of the program {name}, but is {value!r}")

    def copy(folder: Path) -> None:
        folder.mkdir()
        shutil.copy(value, folder / name)

    return cached(PROGRAMS, name, (os.path.realpath(value), os.stat(value).st_mtime_ns), copy) / name


def _conda(specs: str) -> Path:
    install = _micromamba if shutil.which("micromamba") else _rattler
    return cached(PROGRAMS, re.split("[=>]", specs)[0], specs, lambda prefix: install(prefix, specs.split()))


def _micromamba(prefix: Path, specs: Sequence[str]) -> None:
    env = {**os.environ, "MAMBA_ROOT_PREFIX": str(CACHE / "mamba"), "MAMBA_REGISTER_ENVS": "false"}
    with open(CACHE / "mamba.lock", "w") as lock:  # all prefixes share one package cache
        fcntl.flock(lock, fcntl.LOCK_EX)
        call("micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", *specs, env=env)


def _rattler(prefix: Path, specs: Sequence[str]) -> None:
    try:
        import rattler
    except ImportError as error:
        raise LabError("installing from conda-forge needs micromamba or py-rattler: run `make venv`") from error

    async def install() -> None:
        records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix, cache_dir=CACHE / "rattler", show_progress=False)

    asyncio.run(install())


def _debian(package: str) -> Path:
    return cached(PROGRAMS, package, package, lambda folder: _unpack(package, folder))


def _unpack(package: str, folder: Path) -> None:
    """Unpack a package and the dependencies that the machine lacks. Its install scripts never run."""
    work = folder / "apt"
    for part in ("lists/partial", "archives/partial"):
        (work / part).mkdir(parents=True)
    options = [f"Dir::State::Lists={work}/lists", f"Dir::Cache={work}", "Debug::NoLocking=1", "APT::Sandbox::User=root"]
    apt = ["apt-get", "-qq", *(f"-o{option}" for option in options)]
    call(*apt, "update")
    call(*apt, "install", "--download-only", "--reinstall", "--no-install-recommends", package)
    for archive in work.glob("archives/*.deb"):
        call("dpkg-deb", "-x", archive, folder)
    shutil.rmtree(work)

    libraries = shlex.quote(":".join(map(str, [*folder.glob("usr/lib/*-linux-*"), *folder.glob("lib/*-linux-*")])))
    (folder / "launch").mkdir()
    for program in [*folder.glob("*bin/*"), *folder.glob("usr/*bin/*")]:
        launcher = folder / "launch" / program.name
        launcher.write_text(f'#!/bin/sh\nLD_LIBRARY_PATH={libraries} exec {shlex.quote(str(program))} "$@"\n')
        launcher.chmod(0o755)


if __name__ == "__main__":
    try:
        for argument in sys.argv[1:]:
            print(tool(argument))
    except LabError as failure:
        sys.exit(f"error: {failure}")
