"""All that Ansible offers only through private attributes, the one way to run a module, and the terminal."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from traceback import format_exc
from typing import Any, ClassVar, Literal

from ansible.errors import AnsibleActionFail, AnsibleConnectionFailure, AnsibleError
from ansible.inventory.group import Group
from ansible.plugins.action import ActionBase
from ansible.utils.collection_loader._collection_finder import _get_collection_playbook_path
from ansible.utils.display import Display

from . import node_code


@dataclass(frozen=True)
class ModuleReply:
    values: dict[str, Any]  # if the module could not be run: `failed`, and Ansible's error as `msg`
    ran: bool = True
    unreachable: bool = False

    @property
    def failure(self) -> str:
        """On one line; "" if it did not fail."""
        text = f"{self.values.get('msg', '')} {self.values.get('module_stderr', '')}"
        return " ".join(text.split())[:300] if self.values.get("failed") else ""


class AnsibleTask:
    def __init__(self, action: Any, variables: dict[str, Any]) -> None:
        self._action, self._unreachable = action, False
        task, play = action._task, action._task.get_play()
        self.variables = variables
        self.host = str(variables["inventory_hostname"])
        self.args: Mapping[str, Any] = task.args
        self.check_mode, self.diff = bool(task.check_mode), bool(task.diff)
        self.delegate = str(task.delegate_to or "")
        self.is_local: bool = action._connection.transport == "local"
        self.play_id, self.strategy, self.serial = str(play._uuid), str(play.strategy), bool(play.serial)

    def extra_vars(self) -> list[str]:
        return list(self._action._task.get_variable_manager().extra_vars)

    def variables_of(
        self,
        host: str,
        more_groups: Callable[[list[str]], Iterable[str]],
        up_to: Literal["host", "play", "task"] = "task",
    ) -> dict[str, Any]:
        """Any host's, not yet evaluated, as if it were also in the groups that `more_groups` derives from its own.

        Up to "host", they are only those of the inventory, the facts and the command line.
        """
        task, manager = self._action._task, self._action._task.get_variable_manager()
        member = copy(manager._inventory.get_host(host))
        member.groups = list(member.groups)
        for name in more_groups([group.name for group in member.groups]):
            member.add_group(manager._inventory.groups.get(name) or Group(name))
        if up_to == "host":
            return dict(manager.get_vars(host=member, include_hostvars=False))
        hosts = {"_hosts": self.variables["ansible_play_batch"], "_hosts_all": self.variables["ansible_play_hosts_all"]}
        found = manager.get_vars(play=task.get_play(), host=member, task=task if up_to == "task" else None, **hosts)
        return {**found, "ansible_search_path": self.variables.get("ansible_search_path", [])}

    @contextmanager
    def in_playbook_folder(self, folder: Path) -> Iterator[None]:
        """Meanwhile, `variables_of` takes in the group_vars and host_vars there, and not those beside this playbook."""
        loader = self._action._task.get_variable_manager()._loader
        own = loader.get_basedir()
        loader.set_basedir(str(folder))
        try:
            yield
        finally:
            loader.set_basedir(own)

    @contextmanager
    def without_files(self, is_hidden: Callable[[Path], bool]) -> Iterator[None]:
        """Meanwhile, `variables_of` takes those of the group_vars and host_vars for empty."""
        loader = self._action._task.get_variable_manager()._loader
        load = loader.load_from_file
        loader.load_from_file = lambda name, *rest, **more: {} if is_hidden(Path(name)) else load(name, *rest, **more)
        try:
            yield
        finally:
            del loader.load_from_file

    def load_yaml(self, file: Path) -> Any:
        """As Ansible loads a playbook. From ansible-core 2.19 on, its templates work only if they are trusted."""
        load = self._action._loader.load_from_file
        trust = {"trusted_as_template": True} if "trusted_as_template" in signature(load).parameters else {}
        return load(str(file), **trust)

    def templater(self, variables: Mapping[str, Any] | None = None) -> Callable[[Any], Any]:
        """Evaluates templates with the task's variables, or with these."""
        own = self._action._templar
        templar = own if variables is None else own.copy_with_new_env(available_variables=variables)
        return lambda raw: templar.template(raw)

    def run_module(self, name: str, arguments: Mapping[str, Any], secret: bool = False) -> ModuleReply:
        """At -vvv the ssh plugin prints all that a module returns, unless that is `secret`."""
        if secret:
            self._action._connection._play_context.no_log = True
        try:
            values = self._action._execute_module(f"noloop.dns.{name}", dict(arguments), task_vars=self.variables)
        except AnsibleError as error:
            self._unreachable = isinstance(error, AnsibleConnectionFailure)
            return ModuleReply({"failed": True, "msg": str(error)}, ran=False, unreachable=self._unreachable)
        if values.get("failed") and "msg" not in values:  # how ansible-core 2.19 returns a module's exception
            cause = getattr(getattr(values.get("exception"), "event", None), "msg", "")
            return ModuleReply({"failed": True, "msg": f"noloop.dns crashed in the module {name}: {cause}"})
        return ModuleReply(dict(values))

    def call(self, function: str, *arguments: object, secret: bool = False) -> ModuleReply:
        """Run a function of module_utils on the task's host. What it returns is the reply's `outcome`."""
        request = {"sources": node_code.packed(function), "function": function, "arguments": list(arguments)}
        return self.run_module("call", request, secret)

    def clean_up(self) -> None:
        if not self._unreachable:
            with suppress(AnsibleError):
                self._action._remove_tmp_path(self._action._connection._shell.tmpdir)


class StepAction(ActionBase):  # type: ignore[misc]
    """An action that runs the function which its argument `step` names."""

    steps: ClassVar[Mapping[str, Callable[[AnsibleTask], Mapping[str, Any]]]]
    _VALID_ARGS = frozenset(("step", "parts", "again"))
    _requires_connection = False  # a step that needs one opens it, and outlives its loss

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        task = AnsibleTask(self, task_vars or {})
        if task.args.get("step") not in self.steps:
            raise AnsibleActionFail(f"step must be one of {', '.join(self.steps)}")
        try:
            return {"changed": False, **self.steps[task.args["step"]](task)}
        except AnsibleError:
            raise
        except Exception as error:  # Ansible would show it like any refusal, and since 2.19 without its place
            raise AnsibleActionFail(f"noloop.dns crashed. Please report this:\n{format_exc()}") from error
        finally:
            task.clean_up()


def playbook_in_collection(name: str) -> str:
    """The path of a playbook that is named as NAMESPACE.COLLECTION.PLAYBOOK, or ""."""
    found = _get_collection_playbook_path(name)
    return str(found[1]) if found else ""


def show(text: str, color: str | None = None, as_is: bool = False) -> None:
    """Text from nodes and objects must not reach the terminal as control codes."""
    plain = "".join(mark if mark.isprintable() or mark == "\n" else "?" for mark in text)
    Display().display(text if as_is else plain, color=color)


def warn(text: str) -> None:
    Display().warning(text)
