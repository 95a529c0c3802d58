"""Run `ansible-test sanity` on a copy of what the collection ships. Arguments go to ansible-test."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from ansible.release import __version__ as core_version
from ansible_test._internal.constants import SUPPORTED_PYTHON_VERSIONS
from ansible_test._internal.host_configs import NativePythonConfig
from ansible_test._internal.python_requirements import get_venv_packages

from tests.lab.ansible import REPOSITORY
from tests.lab.tools import PROGRAMS, cached, call, tool

COPY = REPOSITORY / "build/sanity/ansible_collections/noloop/dns"
FOLDERS = ("changelogs", "docs", "examples", "meta", "playbooks", "plugins", "roles")
FILES = ("CHANGELOG.rst", "LICENSE", "README.md", "galaxy.yml")
CONTROLLER = "{}.{}".format(*sys.version_info)

SKIPPED = {
    "pep8": "ruff checks the layout",
    "pylint": "ruff and mypy check the code",
    "pslint": "there is no PowerShell",
}

# ansible-test gives each of its environments pip by a script from Ansible's site, unless its cache has that script.
# Ours only points the environment to one shared pip, which needs no such site and saves an install for each.
GET_PIP = """\
import pathlib, sysconfig
pathlib.Path(sysconfig.get_path("purelib"), "pip.pth").write_text({folder!r})
"""


def make_home(home: Path, pip: str) -> None:
    """A home folder for ansible-test alone, so that our script stays out of the user's own cache."""
    call(sys.executable, "-m", "pip", "install", "--target", home / "pip", f"pip=={pip}")
    script = home / f".ansible/test/cache/get_pip_{pip.replace('.', '_')}.py"
    script.parent.mkdir(parents=True)
    script.write_text(GET_PIP.format(folder=str(home / "pip")))
    for name in (".cache", ".config", ".pip"):  # pip's settings and downloads
        if (Path.home() / name).exists():
            (home / name).symlink_to(Path.home() / name)


def copy_collection() -> None:
    shutil.rmtree(COPY, ignore_errors=True)
    for name in FOLDERS:
        litter = shutil.ignore_patterns(".*_cache", ".ansible", "__pycache__", "noloop-output")
        shutil.copytree(REPOSITORY / name, COPY / name, symlinks=True, ignore=litter)
    for name in FILES:
        shutil.copy(REPOSITORY / name, COPY / name)
    ignored = COPY / f"tests/sanity/ignore-{'.'.join(core_version.split('.')[:2])}.txt"
    ignored.parent.mkdir(parents=True)
    ignored.write_text(Path(__file__).with_name("ignore.txt").read_text().format(python=CONTROLLER))
    # Otherwise ansible-test asks the checkout's git, which ignores build/, and finds no file to test.
    call("git", "init", "-q", COPY)


def main() -> int:
    pip = get_venv_packages(NativePythonConfig(version=CONTROLLER))["pip"]
    home = cached(PROGRAMS, "ansible-test", (pip, GET_PIP, sys.base_prefix), lambda folder: make_home(folder, pip))
    copy_collection()
    command = [Path(sys.prefix, "bin/ansible-test"), "sanity", "--color", "no", "--target-python", CONTROLLER]
    path = f"{os.environ['PATH']}:{tool('shellcheck').parent}"
    if "3.8" in SUPPORTED_PYTHON_VERSIONS:  # up to ansible-core 2.19
        command += ["--target-python", "3.8"]
        path += f":{tool('python3.8').parent}"
    command += [f"--skip-test={name}" for name in SKIPPED]
    environment = os.environ | {"HOME": str(home), "PATH": path}
    return subprocess.call([*command, *sys.argv[1:]], cwd=COPY, env=environment, stdin=subprocess.DEVNULL)


if __name__ == "__main__":
    sys.exit(main())
