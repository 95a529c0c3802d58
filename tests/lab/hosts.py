"""Light hosts: Debian with sshd, Python, sudo, dnsmasq and unbound, and no init system.

    host.write("/usr/local/bin/systemctl", script, mode=0o755)
    host.seed({"/etc/resolv.conf": Link("/run/resolv.conf"), "/run/resolv.conf": "nameserver 127.0.0.53\\n"})
    host.read("/etc/resolv.conf"); host.exists(path); host.run("ls", "/"); host.spawn(tool("coredns"))

Only sshd runs at first, and /etc/resolv.conf names the hub. What a host writes stays in memory, and survives
stop() and start() unless it is under /run. The conda-forge programs of tool() have the same paths inside.
"""

import io
import os
import shlex
import tarfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tests.lab.process import Place, wait_for
from tests.lab.rootfs import light_rootfs
from tests.lab.tools import PROGRAMS, LabError

if TYPE_CHECKING:
    from tests.lab.network import Lab

BOOT = Path(__file__).with_name("boot.sh").read_text()
UNSHARE = ("unshare", "--net", "--mount", "--uts", "--ipc", "--pid", "--fork", "--kill-child", "--mount-proc")


@dataclass(frozen=True)
class Link:
    target: str


def _use_caches() -> str:
    """Lines for the boot script that give the host's Python a test session's bytecode; see tests/conftest.py."""
    if "NOLOOP_TEST_CACHES" not in os.environ:
        return ""
    return f"""
caches={shlex.quote(os.environ["NOLOOP_TEST_CACHES"])}
mkdir -p "root$caches"
mount --bind "$caches" "root$caches"
ln -sf "$caches/sitecustomize.py" root/etc/python3.*/
"""


class Host(Place):
    def __init__(self, lab: "Lab", name: str, address: str, shares: Sequence[Path] = ()):
        super().__init__(name, address, lab.logs)
        self.lab = lab
        self._shares = [Path(share).resolve() for share in shares]

    def start(self) -> None:
        default_resolver = f'[ -s /etc/resolv.conf ] || echo "nameserver {self.lab.hub.address}" >/etc/resolv.conf'
        self._boot(light_rootfs(), f"{_use_caches()}enter_root; {default_resolver}; become /usr/sbin/sshd -D -e")
        self.lab.connect(self)
        self._resume()

    def seed(self, files: Mapping[str, str | bytes | Link], mode: int = 0o644) -> None:
        """Create or replace files and links, with their folders."""
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for path, content in files.items():
                member = tarfile.TarInfo(str(path).lstrip("/"))
                member.mode, member.mtime = mode, int(time.time())
                if isinstance(content, Link):
                    member.type, member.linkname = tarfile.SYMTYPE, content.target
                    tar.addfile(member)
                else:
                    data = content.encode() if isinstance(content, str) else content
                    member.size = len(data)
                    tar.addfile(member, io.BytesIO(data))
        self.run("tar", "-x", "-C", "/", input=archive.getvalue())  # inside, so that no link leads out

    def write(self, path: str, content: str | bytes, mode: int = 0o644) -> None:
        self.seed({path: content}, mode)

    def read_bytes(self, path: str) -> bytes:
        return self.run("cat", path, input=b"").stdout

    def read(self, path: str) -> str:
        return self.read_bytes(path).decode()

    def exists(self, path: str) -> bool:
        return self.run("test", "-e", path, check=False).returncode == 0

    def _boot(self, rootfs: Path, script: str, launcher: Sequence[str] = UNSHARE) -> None:
        PROGRAMS.mkdir(parents=True, exist_ok=True)
        arguments = (self.name, rootfs, self.lab.dir, PROGRAMS, *self._shares)
        self._hold(self.lab.hub.command(*launcher), BOOT + script, *arguments)

    def _resume(self) -> None:
        self._holder.stdin.write(b"\n")
        self._holder.stdin.flush()
        wait_for(lambda: not self.running or self._listens_for_ssh(), f"sshd on {self.name}", 180, 0.02)
        if not self.running:
            raise LabError(f"{self.name} did not start:\n{self.boot_log}")

    def _listens_for_ssh(self) -> bool:
        try:
            return "00000000:0016 00000000:0000 0A" in Path(f"/proc/{self.pid}/net/tcp").read_text()
        except OSError:
            return False

    def _default_folder(self) -> Path:
        return Path("/")

    def _environment(self) -> list[str]:
        return ["-i", "HOME=/root", "LANG=C.UTF-8", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"]
