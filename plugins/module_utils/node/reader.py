"""One reading of a node: what every reader shares, and where it reports what it couldn't read."""

from __future__ import annotations

import hashlib
import os
import posixpath
from functools import cached_property

from ..dns.addresses import Upstream, is_loopback, upstream
from ..formats import resolv_conf
from ..formats.yaml import outline
from ..formats.yaml.nodes import Mapping, YamlError, YamlNode
from ..paths import OWN_RESOLV_CONF
from . import machine
from .root import FileError, Missing, NotAFile, Root, TooLarge, Unreadable
from .snapshot import Excerpt, Problem, ResolvFile
from .sosreport import Sosreport, is_sosreport

MAX_INCLUDES = 1000  # files in one daemon's configuration
MAX_INCLUDE_DEPTH = 20
MAX_SHORT_TEXT = 1 << 18  # characters in a systemd unit or a file of variables
MAX_RESOLV_LINES = 1 << 16  # characters in the lines of a resolv.conf that are no comments

# These hold addresses of Services and of the node cache, which are not the node's own.
_CLUSTER_INTERFACES = ("kube-ipvs0", "nodelocaldns", "kube-dummy-if")


class NodeReader:
    """No method raises for a bad file: it gives an empty result, and adds to `problems` unless the file is missing."""

    def __init__(self, root: Root) -> None:
        self.root = root
        self.sosreport = Sosreport(root) if is_sosreport(root) else None
        self.problems: list[Problem] = []
        self.files: dict[str, ResolvFile] = {}
        self.digests: dict[str, str] = {}
        self._contents: dict[str, bytes | FileError] = {}

    def report(self, kind: str, path: str, message: str, line: int = 0) -> None:
        problem = Problem(kind=kind, path=path, line=line, message=message)
        if problem not in self.problems:
            self.problems.append(problem)

    def assume(self, path: str, content: bytes | None) -> None:
        """Go on as if the file held `content`, or were missing."""
        self._contents[path] = Missing(path, "does not exist") if content is None else content

    def is_withheld(self, path: str) -> bool:
        """Whether this is a sosreport without that file, which the node may well have."""
        return bool(self.sosreport) and isinstance(self._read(path), Missing)

    def lacks(self, what: str) -> None:
        if self.sosreport:
            self.sosreport.lacks.append(what)

    def rebuild(self, path: str, servers: list[str], search: list[str], command: str) -> None:
        """Let a command's output stand in for a resolv.conf that is withheld."""
        if self.is_withheld(path):
            self.assume(path, resolv_conf.render(list(dict.fromkeys(servers)), search, (), command).encode())
            self.files.pop(path, None)
            self.lacks(f"{path} (its servers are taken from {command})")

    def _read(self, path: str) -> bytes | FileError:
        """Each file is read once, so that its digest and its excerpt are of the same bytes."""
        if path not in self._contents:
            try:
                self._contents[path] = self.root.read_bytes(path)
            except FileError as error:
                self._contents[path] = error
        return self._contents[path]

    def content(self, path: str) -> bytes | None:
        found = self._read(path)
        if isinstance(found, bytes):
            return found
        if not isinstance(found, Missing) and not (isinstance(found, NotAFile) and self.root.is_dir(path)):
            self.report("unreadable" if isinstance(found, Unreadable) else "invalid", path, found.reason)
        return None

    def text(self, path: str) -> str:
        return (self.content(path) or b"").decode("utf-8", "replace")

    def short_text(self, path: str) -> str:
        """For a format that takes much memory to parse."""
        text = self.text(path)
        if len(text) <= MAX_SHORT_TEXT:
            return text
        self.report("invalid", path, f"is larger than {MAX_SHORT_TEXT} characters")
        return ""

    def optional_text(self, path: str) -> str:
        """For a file whose absence can't hide a fault: no problem is reported."""
        found = self._read(path)
        return found.decode("utf-8", "replace") if isinstance(found, bytes) else ""

    def listdir(self, folder: str) -> list[str]:
        """Whole paths, sorted."""
        try:
            return [posixpath.join(folder, name) for name in self.root.listdir(folder)]
        except Unreadable as error:
            self.report("unreadable", error.path, error.reason)
            return []

    def glob(self, pattern: str) -> list[str]:
        try:
            return self.root.glob(pattern)
        except Unreadable as error:
            self.report("unreadable", error.path, error.reason)
            return []

    def drop_ins(self, folders: list[str], suffix: str = ".conf") -> list[str]:
        """The files of all folders by name; of equal names, the one in the earliest folder."""
        paths = [path for folder in reversed(folders) for path in self.glob(f"{folder}/*{suffix}")]
        by_name = {posixpath.basename(path): path for path in paths}
        return [by_name[name] for name in sorted(by_name)]

    def may_include(self, path: str, seen: set[str], depth: int) -> bool:
        """Whether to follow an include. `seen` collects the files, so that none is read twice."""
        path = posixpath.normpath(path)
        if path in seen or len(seen) > MAX_INCLUDES:
            return False
        seen.add(path)
        if depth > MAX_INCLUDE_DEPTH or len(seen) > MAX_INCLUDES:
            self.report("invalid", path, f"is past the limit of {MAX_INCLUDES} includes, {MAX_INCLUDE_DEPTH} deep")
            return False
        return True

    def digest(self, path: str) -> None:
        found = self._read(path)
        if isinstance(found, bytes):
            self.digests[path] = hashlib.sha256(found).hexdigest()

    def resolv_file(self, path: str, folder: str = "/") -> resolv_conf.ResolvConf:
        """Read a resolv.conf, and put it in `files` under `path`, which may be relative to `folder`."""
        if path not in self.files:
            self.files[path] = self._describe(posixpath.join(folder, path))
            if self.files[path]["origin"]:
                self.resolv_file(self.files[path]["origin"])
        return resolv_conf.parse(self.files[path]["text"])

    def _describe(self, path: str) -> ResolvFile:
        found = self._read(path)
        text = resolv_conf.significant_lines(self.optional_text(path))
        if len(text) - text.count("\n") > MAX_RESOLV_LINES:
            text, found = "", TooLarge(path, f"has more than {MAX_RESOLV_LINES} characters of settings")
        if isinstance(found, (Unreadable, TooLarge)):
            self.report("unreadable" if isinstance(found, Unreadable) else "invalid", path, found.reason)
        try:
            target = self.root.resolve(path)
        except FileError:
            target = path
        withheld = not isinstance(found, bytes) and self.is_withheld(path)
        error = "" if isinstance(found, bytes) else "is not in the sosreport" if withheld else found.reason
        ours = OWN_RESOLV_CONF in (path, target)
        whole = self.optional_text(path) if ours else ""
        origin, declared = resolv_conf.origin(whole), resolv_conf.is_declared(whole)
        return ResolvFile(
            error=error, withheld=withheld, target=target, text=text, ours=ours, origin=origin, declared=declared
        )

    def servers_in(self, path: str) -> list[Upstream]:
        return [upstream(address, path) for address in self.resolv_file(path).nameservers]

    def yaml(self, path: str) -> tuple[str, YamlNode]:
        """A file's text and its first document, which must be a mapping or empty."""
        try:
            text = outline.decode(self.content(path) or b"")
            document = outline.parse(text)
            if not isinstance(document, Mapping) and document.value() is not None:
                raise YamlError("expected `key: value`", text.count("\n", 0, document.start) + 1)
        except YamlError as error:
            self.report("invalid", path, error.reason, error.line)
            return "", Mapping()
        return text, document if isinstance(document, Mapping) else Mapping()

    def excerpt(self, path: str, parsed: tuple[str, YamlNode], rule: outline.Rule) -> Excerpt:
        try:
            return Excerpt(path=path, text=outline.excerpt(*parsed, rule))
        except YamlError as error:
            self.report("invalid", path, error.reason, error.line)
            return Excerpt(path=path, text="{}\n")

    @cached_property
    def processes(self) -> list[machine.Process] | None:
        """None where files must tell what runs."""
        return machine.processes() if self.root.live else None

    def running(self, name: str) -> list[machine.Process]:
        """The processes of that name on the node's own network, and not in a pod's."""
        named = [process for process in self.processes or [] if process.name == name[:15]]
        return [process for process in named if process.shares("net") and process.arguments()]

    def is_running(self, name: str, *traces: str) -> bool:
        """`traces` are patterns of the daemon's files under /run. They outlive it, so a live node asks /proc."""
        if self.processes is None:
            is_listed = self.sosreport is not None and name in self.sosreport.services
            return is_listed or any(self.glob(pattern) for pattern in traces)
        return bool(self.running(name))

    @cached_property
    def hostname(self) -> str:
        if self.root.live:
            return os.uname().nodename
        printed = self.sosreport.outputs("host/hostname", "general/hostname").values() if self.sosreport else ()
        lines = [line.strip() for text in (*printed, self.optional_text("/etc/hostname")) for line in text.split("\n")]
        return next((line for line in lines if line and not line.startswith("#")), "")

    @cached_property
    def hosts(self) -> dict[str, list[str]]:
        found: dict[str, dict[str, None]] = {}
        for line in self.text("/etc/hosts").split("\n"):
            address, *names = line.partition("#")[0].split() or [""]
            for name in names:
                found.setdefault(name.lower().rstrip("."), {})[address] = None
        return {name: list(addresses) for name, addresses in found.items()}

    @cached_property
    def interfaces(self) -> dict[str, list[str]]:
        """Empty under a root."""
        return machine.interface_addresses() if self.root.live else {}

    @cached_property
    def addresses(self) -> list[str]:
        found = [each for name, own in self.interfaces.items() if name not in _CLUSTER_INTERFACES for each in own]
        found = found or self.hosts.get(self.hostname.lower(), [])
        return [each for each in dict.fromkeys(found) if not is_loopback(each) and not each.startswith("fe80:")]

    def addresses_of(self, interface: str) -> list[str]:
        """Files don't tell which interface has which address, so under a root each has all."""
        if self.interfaces:
            return self.interfaces.get(interface, [])
        return ["127.0.0.1", "::1"] if interface == "lo" else self.addresses
