"""Replace and remove files so that a crash leaves the old bytes or the new, and never a mix."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
from typing import BinaryIO, Iterator, TypedDict

_MARGIN_BYTES = 64 << 10
_CARRIED = ("security.selinux", "system.posix_acl_access")


class Attributes(TypedDict):
    mode: int
    uid: int
    gid: int
    extended: dict[str, str]  # the SELinux label and the ACL, in hexadecimal


def attributes_of(path: str) -> Attributes | None:
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return None
    extended = {}
    for name in _CARRIED if hasattr(os, "getxattr") else ():
        with contextlib.suppress(OSError):  # the file has none, or its file system has no such thing
            extended[name] = os.getxattr(path, name).hex()
    return Attributes(mode=stat.S_IMODE(status.st_mode), uid=status.st_uid, gid=status.st_gid, extended=extended)


@contextlib.contextmanager
def drafted(path: str, mode: int = 0o600, writer: str = "") -> Iterator[BinaryIO]:
    """A new file that takes the path's place once it is whole. Those who write without a lock each name a `writer`."""
    draft = draft_of(path) + writer
    remove(draft)
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            yield file
        os.replace(draft, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise


def replace(path: str, content: bytes, attributes: Attributes | None = None, mode: int = 0o644) -> None:
    """Outlasts a power cut. Without `attributes` the file gets `mode`, and the label that its folder gives."""
    with drafted(path) as file:
        file.write(content)
        file.flush()
        if attributes:
            _give(file.fileno(), attributes)
        os.fchmod(file.fileno(), attributes["mode"] if attributes else mode)
        os.fsync(file.fileno())
    _sync_folder(path)


def remove(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)
        _sync_folder(path)


def draft_of(path: str) -> str:
    """The kubelet, systemd, kubeadm, k3s and RKE2 all pass over such a name."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name}.noloop-draft")


def missing_folders(folder: str) -> list[str]:
    """The folder and its parents, as far as they don't exist; the outermost first."""
    return [] if os.path.lexists(folder) else [*missing_folders(os.path.dirname(folder)), folder]


def make_folders(folder: str, mode: int = 0o755) -> None:
    """Only the innermost gets `mode`. Each has its mode from the start, since no later run would correct it."""
    umask = os.umask(0)
    try:
        for missing in missing_folders(folder):
            os.mkdir(missing, mode if missing == folder else 0o755)
            _sync_folder(missing)
    finally:
        os.umask(umask)


def remove_if_empty(folder: str) -> None:
    if os.path.isdir(folder) and not os.path.ismount(folder) and not os.listdir(folder):
        os.rmdir(folder)


def require_writable(path: str, size: int) -> None:
    """Raises the OSError that replacing the file would. Writes nothing."""
    folder = os.path.dirname((missing_folders(os.path.dirname(path)) or [path])[0])
    system = os.statvfs(folder)
    free = (system.f_bavail if os.geteuid() else system.f_bfree) * system.f_frsize
    owner = os.stat(path).st_uid if os.path.exists(path) else os.geteuid()
    faults = {
        errno.ENOTDIR: not os.path.isdir(folder),
        errno.EROFS: system.f_flag & os.ST_RDONLY,
        errno.EACCES: not os.access(folder, os.W_OK | os.X_OK) or os.geteuid() not in (0, owner),
        errno.EPERM: os.geteuid() == 0 and os.path.exists(path) and not os.access(path, os.W_OK),  # immutable
        errno.ENOSPC: (system.f_blocks and free < size + _MARGIN_BYTES) or (system.f_files and system.f_ffree < 8),
    }
    for number in (number for number, holds in faults.items() if holds):
        raise OSError(number, os.strerror(number))


def _give(descriptor: int, attributes: Attributes) -> None:
    status = os.fstat(descriptor)
    if (status.st_uid, status.st_gid) != (attributes["uid"], attributes["gid"]):
        os.fchown(descriptor, attributes["uid"], attributes["gid"])
    for name, value in attributes["extended"].items():
        try:
            os.setxattr(descriptor, name, bytes.fromhex(value))
        except OSError as error:
            if error.errno != errno.ENOTSUP:  # then the mount gives every file the same label
                raise


def _sync_folder(path: str) -> None:
    descriptor = os.open(os.path.dirname(path), os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
