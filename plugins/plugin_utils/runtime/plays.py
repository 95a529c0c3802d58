"""Which plays the roles can work in."""

from ..model.errors import InvalidInput
from .adapter import AnsibleTask


def check(task: AnsibleTask, allow_serial: bool = False) -> None:
    """Raises InvalidInput unless all hosts of the play take each step together."""
    task_vars = task.variables
    if task.strategy.endswith(("free", "host_pinned")) and len(task_vars["ansible_play_hosts_all"]) > 1:
        raise InvalidInput(
            f"The play has strategy: {task.strategy}, but all nodes must be read before any is judged or changed.",
            "Give this play strategy: linear.",
        )
    if task.serial and not allow_serial and set(task_vars["ansible_play_hosts"]) - set(task_vars["ansible_play_batch"]):
        raise InvalidInput(
            "The play has serial, so one batch would be changed before the next is judged.",
            "Take serial off this play. The roles restart nodes in turns of their own: see noloop_batch_size.",
        )
