"""Give the kubelet a flag, through an environment file or a systemd drop-in."""

from __future__ import annotations

import re
from typing import Iterator

from ....formats import env_file
from ....node.installers import kubelet_unit
from ....node.installers.kubelet import FLAGS
from ....node.reader import NodeReader
from ....node.root import Root
from ....node.systemd import Service, Word, flags_in, last_value, split_words, unit_path
from ...protocol import HIDDEN, Edit, EditError

DROP_IN_HEADER = "# Written by noloop.dns: the unit's own command line, and the flags that follow it.\n"
_ADDED = "# Added: "
_HARMLESS_FLAGS = {
    *FLAGS,
    "bootstrap-kubeconfig",
    "cgroup-driver",
    "container-runtime-endpoint",
    "kubeconfig",
    "max-pods",
    "pod-infra-container-image",
    "runtime-cgroups",
    "v",
}


def render(root: Root, edit: Edit, before: bytes | None) -> bytes:
    path, name, value = edit["path"], edit["name"], edit["value"]
    if not isinstance(value, str) or not re.fullmatch(r"[a-z][a-z0-9-]*=[\w./:,@+=-]*", f"{name}={value}", re.ASCII):
        raise EditError(f"{path}: the flag --{name}={value!r} would need quoting, so it is not written")
    text = (before or b"").decode("utf-8", "surrogateescape")
    if "\0" in text:
        raise EditError(f"{path} is not UTF-8 text, so systemd can't read it")
    variable = edit.get("variable", "")
    if variable:
        changed = _in_variable(text, variable, name, value, _service(root, path, before))
    else:
        changed = _drop_in(text, name, value, _service(root, path, None))
    if changed is None:
        cause = "check its quotes and backslashes" if variable else "the kubelet's unit has no ExecStart="
        raise EditError(f"{path} can't take --{name}: {cause}")
    after = changed.encode("utf-8", "surrogateescape")
    _check_that_it_wins(root, edit, after)
    return after


def _service(root: Root, path: str, content: bytes | None) -> Service | None:
    reader = NodeReader(root)
    reader.assume(path, content)
    service = kubelet_unit.load(reader)
    for problem in reader.problems:
        raise EditError(f"{problem['path']} {problem['message']}, so the kubelet's flags are not known")
    return service


def _check_that_it_wins(root: Root, edit: Edit, after: bytes) -> None:
    path, name = edit["path"], edit["name"]
    service = _service(root, path, after)
    if service is None or (path not in service.environment_files and not unit_path(NodeReader(root), "kubelet")):
        return  # the kubelet is yet to be installed
    flags = flags_in(service.command(), [name])
    if not flags or flags[-1]["value"] != edit["value"]:
        cause = f"{flags[-1]['source']} overrides it" if flags else "the kubelet's unit doesn't pass it on"
        raise EditError(f"--{name} in {path} would have no effect: {cause}")


def _in_variable(text: str, variable: str, name: str, value: str, service: Service | None) -> str | None:
    """The first way of writing the flag that systemd reads back as meant, with all else as it was."""
    old = env_file.parse(text)
    inherited = service.environment[variable].text if service and variable in service.environment else ""
    current = old.get(variable, inherited)
    if variable in old and _flag_value(current, name) == value:
        return text
    for candidate in _candidates(text, variable, inherited, name, value):
        new = env_file.parse(candidate)
        written = new.get(variable, "")
        is_rest_kept = new == {**old, variable: written} and _others(written, name) == _others(current, name)
        if is_rest_kept and _flag_value(written, name) == value:
            return candidate
    return None


def _candidates(text: str, variable: str, inherited: str, name: str, value: str) -> Iterator[str]:
    flag = f"--{name}={value}"
    assignment = next((each for each in reversed(env_file.assignments(text)) if each.name == variable), None)
    if assignment is None:
        newline = "\r\n" if "\r\n" in text else "\n"
        escaped = re.sub(r'["\\`$]', r"\\\g<0>", inherited.strip())
        lead = text if not text or text.endswith("\n") else text + newline
        yield f'{lead}{variable}="{escaped}{escaped and " "}{flag}"{newline}'
        return
    written = text[assignment.start : assignment.end].rstrip(" \t")
    is_quoted = len(written.strip()) > 1 and written.lstrip()[0] in "\"'" and written[-1] in "\"'"
    end = assignment.start + len(written) - is_quoted
    spelling = name.replace("-", "[-_]")
    pattern = rf"""(?<![\w-])--{spelling}(?:=|(?:\s|\\\r?\n)+)(?:\\?"[^"\s]*"|'[^'\s]*'|[^\s"'\\]*)"""
    for match in list(re.compile(pattern).finditer(text, assignment.start, end))[-1:]:
        yield text[: match.start()] + flag + text[match.end() :]
    space = " " if assignment.value[-1:].strip() else ""
    yield text[:end] + space + flag + text[end:]


def _flag_value(arguments: str, name: str) -> str | None:
    flags = flags_in([Word(word, "") for word in split_words(arguments)], [name])
    return last_value(flags, name) if flags else None


def _others(arguments: str, name: str) -> list[str]:
    words = iter(split_words(arguments))
    kept = []
    for word in words:
        if word.partition("=")[0].replace("_", "-") != f"--{name}":
            kept.append(word)
        elif "=" not in word:
            next(words, "")
    return kept


def _drop_in(text: str, name: str, value: str, service: Service | None) -> str | None:
    """systemd can't append to ExecStart=, so the line is copied from the unit each time."""
    if service is None:
        return None
    earlier = [word for line in text.split("\n") if line.startswith(_ADDED) for word in line[len(_ADDED) :].split()]
    by_name = {word.partition("=")[0]: word for word in [*earlier, f"--{name}={value}"]}
    added = " ".join(by_name.values())
    command = service.exec_start.text
    end = len(command) - (service.shell_script() is not None)
    return f"{DROP_IN_HEADER}{_ADDED}{added}\n[Service]\nExecStart=\nExecStart={command[:end]} {added}{command[end:]}\n"


def without_secrets(text: str) -> str:
    """Names of variables and flags, the program, and the values of harmless flags."""
    previous = ""

    def public(match: re.Match[str]) -> str:
        nonlocal previous
        word, follows = match.group(), previous
        previous = word
        variable = re.match(r"([A-Z][A-Z_]*_[A-Z_]+|ExecStart)=", word)
        lead = variable.group() if variable and text[match.start() - 1 : match.start()] in ("", "\n") else ""
        word = word[len(lead) :]
        name, equals, _ = word.partition("=")
        if re.fullmatch(r"--[a-z][a-z0-9_-]*", name):
            return lead + (word if name[2:] in _HARMLESS_FLAGS or not equals else f"{name}={HIDDEN}")
        is_value = follows.rpartition("=")[2][2:] in _HARMLESS_FLAGS
        is_syntax = re.fullmatch(r"|\$\{?[A-Z_]+\}?|/[\w/]*/kubelet|\[Service\]", word)
        return lead + (word if is_value or is_syntax else HIDDEN)

    lines = text.startswith(DROP_IN_HEADER) * 2  # the header's comments
    *own, text = text.split("\n", lines)
    return "\n".join([*own, re.sub(r"""[^\s"'\\]+""", public, text)])
