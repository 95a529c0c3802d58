"""The variables that the later plays of this run get from elsewhere than the inventory.

A plan hands its variables over as facts, which would override these. The playbooks are read as YAML, since loading
their roles takes seconds.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import Any

from ansible import context
from ansible.errors import AnsibleError

from ..installers.kubespray.inventory import is_kubesprays_play, late_groups
from ..known_variables import OWN, READ
from ..model.variables import LaterValue
from .adapter import AnsibleTask, playbook_in_collection

_COLLECTION = "noloop.dns."
_IMPORTS = ("import_playbook", "ansible.builtin.import_playbook", "ansible.legacy.import_playbook")
_OWN_PLAYBOOKS = Path(__file__).resolve().parents[3] / "playbooks"
_SECTIONS = ("roles", "pre_tasks", "tasks", "post_tasks", "block")
_MOST_IMPORTS = 30  # deep: a playbook may import itself
Scope = tuple[Path, Mapping[str, Any]]  # variables, and the file or folder that has them


@dataclass(frozen=True)
class _Play:
    file: Path
    body: Mapping[str, Any]  # empty for a playbook of this collection
    imports: tuple[Scope, ...]

    @property
    def uses_collection(self) -> bool:
        return not self.body or _COLLECTION in str([self.body.get(section) for section in _SECTIONS])


def later_values(task: AnsibleTask) -> dict[str, list[LaterValue]]:
    """By name, for the task's host."""
    plays = [play for name in context.CLIARGS.get("args") or () for play in _plays(task, str(name), Path.cwd(), ())]
    later = [play for play in dropwhile(lambda play: not play.uses_collection, plays) if play.body]
    folders = {play.file.parent for play in later}
    beside = {folder: _beside(task, folder) for folder in folders}
    found: dict[str, list[LaterValue]] = {}
    for play in later:
        scopes = [(play.file.parent, beside.get(play.file.parent, {})), *play.imports, *_scopes_in(task, play)]
        for file, values in scopes:
            for name in sorted(READ.intersection(values).difference(OWN, task.extra_vars())):
                value = LaterValue(str(file), _unevaluated(values[name]), is_kubesprays_play(play.body))
                if value not in found.setdefault(name, []):
                    found[name].append(value)
    return found


def _plays(task: AnsibleTask, name: str, folder: Path, imports: tuple[Scope, ...]) -> Iterator[_Play]:
    file = (folder / (playbook_in_collection(name) or name)).resolve()
    if file.parent == _OWN_PLAYBOOKS:
        yield _Play(file, {}, imports)
        return
    for entry in _mappings(_loaded(task, file)) if len(imports) < _MOST_IMPORTS else ():
        if imported := next((entry[key] for key in _IMPORTS if key in entry), None):
            scope = (file, _merged(entry.get("vars")))
            yield from _plays(task, _path(task, imported, file), file.parent, (*imports, scope))
        else:
            yield _Play(file, entry, imports)


def _scopes_in(task: AnsibleTask, play: _Play) -> Iterator[Scope]:
    yield from ((play.file, values) for values in _vars_in(play.body))
    yield play.file, {prompt.get("name", ""): None for prompt in _mappings(play.body.get("vars_prompt"))}
    for entry in _listed(play.body.get("vars_files")):
        names = [_path(task, name, play.file) for name in _listed(entry)]  # of a list, the first that exists is read
        files = (play.file.parent / folder / name for name in names for folder in ("vars", ""))
        if file := next(filter(Path.is_file, files), None):
            yield file, _merged(_loaded(task, file))


def _vars_in(entry: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """Those of a play, and of its roles, blocks and tasks."""
    yield _merged(entry.get("vars"))
    for section in _SECTIONS:
        for inner in _mappings(entry.get(section)):
            yield from _vars_in(inner)


def _beside(task: AnsibleTask, folder: Path) -> Mapping[str, Any]:
    """The host's variables that the group_vars and host_vars in that folder change."""
    if not any((folder / name).is_dir() for name in ("group_vars", "host_vars")):
        return {}
    with suppress(AnsibleError):  # Ansible reports it when it gets to that play
        here = task.variables_of(task.host, late_groups, up_to="host")
        with task.in_playbook_folder(folder):
            there = task.variables_of(task.host, late_groups, up_to="host")
        names = READ.intersection(there)
        return {name: there[name] for name in names if _unevaluated(there[name]) != _unevaluated(here.get(name))}
    return {}


def _loaded(task: AnsibleTask, file: Path) -> Any:
    with suppress(AnsibleError, OSError):  # Ansible reports it when it gets to that file
        return task.load_yaml(file)
    return None


def _path(task: AnsibleTask, raw: Any, playbook: Path) -> str:
    with suppress(AnsibleError):
        if "{" in str(raw):
            return str(task.templater({**task.variables, "playbook_dir": str(playbook.parent)})(raw))
    return str(raw)


def _unevaluated(raw: Any) -> Any:
    """As plain data. No vault is opened for it."""
    return json.loads(json.dumps(raw, default=lambda value: f"<{type(value).__name__}>", skipkeys=True))


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _mappings(value: Any) -> list[Mapping[str, Any]]:
    return [item for item in _listed(value) if isinstance(item, Mapping)]


def _merged(value: Any) -> dict[str, Any]:
    return {name: item for mapping in _mappings(value) for name, item in mapping.items()}
