"""Running commands inside a lab's namespaces."""

import contextlib
import itertools
import os
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from tests.lab.tools import LabError

T = TypeVar("T")
Word = str | int | Path
_log_numbers = itertools.count(1)


def wait_for(condition: Callable[[], T], what: str, timeout: float = 60, interval: float = 0.1) -> T:
    """Poll until the condition gives a true value, and return that. A LabError means "not yet"."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            if last := condition():
                return last
        except LabError as error:
            last = error
        if time.monotonic() > deadline:
            raise LabError(f"waited {timeout} s for {what}; last seen: {last}")
        time.sleep(interval)


def children(pid: int) -> list[int]:
    try:
        return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    except (FileNotFoundError, ProcessLookupError):
        return []


def innermost(pid: int) -> int:
    """The end of a chain of launchers, each of which has forked once and waits."""
    while below := children(pid):
        pid = below[0]
    return pid


class Daemon:
    """A background command. It ends with its host or lab at the latest."""

    def __init__(self, process: subprocess.Popen, log_path: Path):
        self.process = process
        self.log_path = log_path

    @property
    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def wait(self, timeout: float = 60) -> int:
        return self.process.wait(timeout)

    def wait_for_log(self, text: str, timeout: float = 60) -> None:
        with contextlib.suppress(LabError):
            wait_for(lambda: text in self.log or not self.running, text, timeout)
        if text not in self.log:
            raise LabError(f"{self.log_path.name} never showed {text!r}:\n{self.log[-3000:]}")

    def send_signal(self, number: int) -> None:
        """Signal the command itself, since nsenter passes no signal on."""
        for pid in children(self.process.pid) if self.running else []:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def stop(self, number: int = signal.SIGKILL) -> None:
        wait_for(lambda: self.send_signal(number) or not self.running, f"the end of {self.log_path.name}")

    def __enter__(self) -> "Daemon":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class Place:
    """A set of namespaces in which commands run: the hub, a bare namespace or a host."""

    def __init__(self, name: str, address: str, logs: Path):
        self.name = name
        self.address = address
        self.pid = 0
        self._logs = logs
        self._holder: subprocess.Popen | None = None

    def command(self, *argv: Word, env: Mapping[str, str] | None = None, cwd: Word | None = None) -> list[str]:
        """The words that run a command here, for callers that start processes themselves."""
        settings = [f"{key}={value}" for key, value in (env or {}).items()]
        words = [*self._enter(), f"--chdir={cwd or self._default_folder()}", *self._environment(), *settings, *argv]
        return [str(word) for word in words]

    def run(
        self,
        *argv: Word,
        check: bool = True,
        input: str | bytes | None = None,
        timeout: float = 120,
        env: Mapping[str, str] | None = None,
        cwd: Word | None = None,
    ) -> subprocess.CompletedProcess:
        """Run a command to its end. Its output is text, unless `input` is bytes. `env` adds variables."""
        shown = f"{self.name}: {shlex.join(map(str, argv))}"
        text = {} if isinstance(input, bytes) else {"encoding": "utf-8", "errors": "replace"}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(self.command(*argv, env=env, cwd=cwd), start_new_session=True, **pipes, **text)
        try:
            stdout, stderr = process.communicate(input, timeout)
        except subprocess.TimeoutExpired as error:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            raise LabError(f"{shown} ran over {timeout} s:\n{(error.stdout or b'')[-3000:]!r}") from None
        if check and process.returncode:
            raise LabError(f"{shown} exited with {process.returncode}:\n{stdout[-8000:]}{stderr[-4000:]}")
        return subprocess.CompletedProcess(argv, process.returncode, stdout, stderr)

    def sh(self, script: str, **options) -> str:
        """Run a shell script and return what it prints."""
        return self.run("sh", "-ec", script, **options).stdout

    def spawn(self, *argv: Word, env: Mapping[str, str] | None = None, cwd: Word | None = None) -> Daemon:
        log_path = self._logs / f"{self.name}-{Path(str(argv[0])).name}-{next(_log_numbers)}.log"
        with log_path.open("w") as log:
            command = self.command(*argv, env=env, cwd=cwd)
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )
        return Daemon(process, log_path)

    @property
    def running(self) -> bool:
        return self._holder is not None and self._holder.poll() is None

    def stop(self) -> None:
        """End the process that holds the namespaces. If it is a PID 1, all inside end with it."""
        if self._holder is None:
            return
        if self.running:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid or innermost(self._holder.pid), signal.SIGKILL)  # 0 would be this process's group
        self._holder.communicate(timeout=120)
        self._holder, self.pid = None, 0

    def _hold(self, launcher: list[str], script: str, *arguments: Word) -> None:
        """Start the process that holds the namespaces. The script prints a line once it is inside them."""
        with (self._logs / f"{self.name}.log").open("a") as log:
            self._holder = subprocess.Popen(
                [*launcher, "sh", "-ec", script, "sh", *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )
        if not self._holder.stdout.readline():
            self._holder.communicate()
            raise LabError(f"{self.name} did not start:\n{self.boot_log}")
        self.pid = innermost(self._holder.pid)

    @property
    def boot_log(self) -> str:
        return (self._logs / f"{self.name}.log").read_text(errors="replace")

    def _enter(self) -> list[Word]:
        if not self.running:  # its PID may be another process's by now
            raise LabError(f"{self.name} is not running")
        return ["nsenter", "--target", self.pid, "--all", "/usr/bin/env"]

    def _default_folder(self) -> Path:
        return Path.cwd()

    def _environment(self) -> list[str]:
        return []
