"""An unpacked sosreport. It holds only some of a node's files, and the output of commands."""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress
from functools import cached_property

from .root import FileError, Root

_COMMANDS = "/sos_commands"


def is_sosreport(root: Root) -> bool:
    return not root.live and any(map(root.is_dir, (_COMMANDS, "/sos_logs", "/sos_reports")))


class Sosreport:
    def __init__(self, root: Root) -> None:
        self._root = root
        self.lacks: list[str] = []  # what matters and is not there, each to follow "doesn't hold"

    def outputs(self, *patterns: str) -> dict[str, str]:
        """By path. sos names each as PLUGIN/COMMAND, with `_` for a space."""
        found = {}
        for pattern in patterns:
            with suppress(FileError):
                for path in self._root.glob(f"{_COMMANDS}/{pattern}"):
                    found[path] = self._root.read_text(path)
        return found

    @cached_property
    def services(self) -> set[str]:
        """Those that ran. `ps` would also show the daemons in pods."""
        text = "\n".join(self.outputs("systemd/systemctl_list-units*").values())
        return set(re.findall(r"(?m)^\W*(\S+)\.service +loaded +active +running", text))

    def command_lines(self, program: str) -> list[list[str]]:
        """Of `ps aux`, whose eleventh column is the command. A tree's branches may stand before it."""
        text = "\n".join(self.outputs("process/ps_auxww*", "process/ps_auxfwww").values())
        rows = (line.split()[10:] for line in text.split("\n") if program in line)
        commands = ([word for word in row if word not in ("|", "\\_")] for row in rows)
        return [words for words in commands if words and posixpath.basename(words[0]) == program]
