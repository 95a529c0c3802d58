"""The command line that systemd would give a service, and which file each word comes from."""

from __future__ import annotations

import posixpath
import re
from typing import Collection, Iterator, NamedTuple

from ..formats import env_file
from .reader import NodeReader
from .snapshot import Flag

_UNIT_FOLDERS = (
    "/etc/systemd/system.control",
    "/run/systemd/system.control",
    "/run/systemd/transient",
    "/etc/systemd/system",
    "/run/systemd/system",
    "/run/systemd/generator",
    "/usr/local/lib/systemd/system",
    "/usr/lib/systemd/system",
    "/lib/systemd/system",
)
WORD = re.compile(r"""(?:[^\s"'\\]+|\\.|"[^"\\]*(?:\\.[^"\\]*)*"?|'[^']*'?)+""", re.DOTALL)


class Word(NamedTuple):
    text: str
    source: str


def settings(text: str, section: str) -> Iterator[tuple[str, str]]:
    """The keys and values of one section of a systemd file, continuation lines joined."""
    current = ""
    pending: list[str] = []
    for line in [*text.lstrip("\ufeff").split("\n"), ""]:
        line = line.rstrip("\r")
        if line.lstrip().startswith(("#", ";")):
            continue
        if (len(line) - len(line.rstrip("\\"))) % 2:
            pending.append(line[:-1])
            continue
        line, pending = " ".join([*pending, line]).strip(), []
        key, equals, value = line.partition("=")
        if line.startswith("["):
            current = line.strip("[]")
        elif equals and current == section:
            yield key.strip(), value.strip()


def split_words(text: str) -> list[str]:
    """Split at white space outside quotes, and drop the quotes."""
    return [re.sub(r"""(?s)\\(.)|"((?:\\.|[^"\\])*)"?|'([^']*)'?""", _unquote, word) for word in WORD.findall(text)]


def _unquote(match: re.Match[str]) -> str:
    escaped, double, single = match.groups("")
    return escaped + re.sub(r"(?s)\\(.)", r"\1", double) + single


class Service:
    """A service's settings, gathered from its unit file and drop-ins."""

    def __init__(self, reader: NodeReader, files: list[tuple[str, str]]) -> None:
        """`files` are pairs of path and text, in systemd's order."""
        self.exec_start = Word("", "")
        self.environment: dict[str, Word] = {}
        self.environment_files: list[str] = []
        for path, text in files:
            for key, value in settings(text, "Service"):
                self._set(reader, key, value, path)
        for path in self.environment_files:
            for name, value in env_file.parse(reader.short_text(path)).items():
                self.environment[name] = Word(value, path)

    def _set(self, reader: NodeReader, key: str, value: str, path: str) -> None:
        if key == "ExecStart":
            self.exec_start = Word(value, path)
        elif key == "Environment":
            pairs = [word.partition("=") for word in split_words(value.replace("%%", "%"))]
            added = {name: Word(text, path) for name, equals, text in pairs if equals}
            self.environment = {**self.environment, **added} if value else {}
        elif key == "EnvironmentFile":
            pattern = value.lstrip("-").replace("%%", "%")
            paths = reader.glob(pattern) if re.search(r"[*?\[]", pattern) else [pattern]
            self.environment_files = [*self.environment_files, *paths] if value else []

    def _words(self) -> list[str]:
        return split_words(self.exec_start.text.lstrip("@-:+!").replace("%%", "%"))

    def shell_script(self) -> str | None:
        """The script, if ExecStart= is `sh -c SCRIPT`."""
        words = self._words()
        is_shell = len(words) == 3 and posixpath.basename(words[0]) in ("sh", "bash") and words[1].endswith("c")
        return words[2].replace("$$", "$") if is_shell else None

    def unexpanded(self) -> list[str]:
        """The words of ExecStart=, or of its script's last command."""
        script = self.shell_script()
        if script is None:
            return self._words()
        command = re.split(r";|&&", script.rstrip("; "))[-1]
        return [re.sub(r"^\$\{(\w+)\}$", r"$\1", word) for word in split_words(command) if word != "exec"]

    def command(self) -> list[Word]:
        return [word for text in self.unexpanded() for word in self.expand(text)]

    def expand(self, text: str) -> list[Word]:
        """`$NAME` alone gives any number of words; `${NAME}` stays inside its word."""
        unset = Word("", self.exec_start.source)
        if re.fullmatch(r"\$\w+", text):
            value = self.environment.get(text[1:], unset)
            return [Word(word, value.source) for word in split_words(value.text)]
        used = [self.environment.get(name, unset) for name in re.findall(r"\$\{(\w+)\}", text)]
        expanded = re.sub(
            r"\$\$|\$\{(\w+)\}", lambda match: self.environment.get(match[1], unset).text if match[1] else "$", text
        )
        return [Word(expanded, (used or [unset])[-1].source)]


def unit_path(reader: NodeReader, name: str) -> str:
    """The unit file, or "". A masked unit has an empty one."""
    paths = (f"{folder}/{name}.service" for folder in _UNIT_FOLDERS)
    return next((path for path in paths if reader.content(path) is not None), "")


def drop_in_paths(reader: NodeReader, name: str) -> list[str]:
    return reader.drop_ins([f"{folder}/{name}.service.d" for folder in _UNIT_FOLDERS])


def flags_in(words: list[Word], names: Collection[str]) -> list[Flag]:
    """`--name=value` and `--name value`, for flags that take a value. As in the kubelet, `_` counts as `-`."""
    found = []
    remaining = iter(words)
    for word in remaining:
        name, equals, value = word.text.partition("=")
        if word.text == "--":
            break
        if name.startswith("-") and name.lstrip("-").replace("_", "-") in names:
            value = value if equals else next(remaining, Word("", "")).text
            found.append(Flag(name=name.lstrip("-").replace("_", "-"), value=value, source=word.source))
    return found


def last_value(flags: list[Flag], name: str, default: str = "") -> str:
    return next((flag["value"] for flag in reversed(flags) if flag["name"] == name), default)
