"""The user's Kubespray checkout, which is only read, and the Ansible that its requirements.txt asks for."""

import functools
import os
from pathlib import Path

from tests.lab.tools import CACHE, LabError, cached, call, tool


@functools.cache
def checkout() -> Path:
    folder = Path(os.environ.get("KUBESPRAY_DIR") or "/nonexistent").resolve()
    if not (folder / "playbooks/cluster.yml").is_file():
        raise LabError("KUBESPRAY_DIR must name a Kubespray checkout: make test-kubespray KUBESPRAY_DIR=~/kubespray")
    return folder


@functools.cache
def programs() -> Path:
    """The folder with that Ansible's commands. The `ansible` package brings the collections that Kubespray uses."""
    requirements = checkout() / "requirements.txt"

    def install(venv: Path) -> None:
        call(tool("python3.12"), "-m", "venv", venv)
        call(venv / "bin/python", "-m", "pip", "install", "--quiet", "--no-compile", "--requirement", requirements)

    return cached(CACHE / "kubespray", "ansible", requirements.read_text(), install) / "bin"


def bytecode_cache() -> dict[str, str]:
    """Settings under which Python compiles each module once, and writes nothing into the checkout."""
    return {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(programs().parent / "pycache")}


def defaults_role() -> str:
    return next(name for name in ("kubespray_defaults", "kubespray-defaults") if (checkout() / "roles" / name).is_dir())
