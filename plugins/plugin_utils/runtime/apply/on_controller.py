"""The steps that begin a repair, and tell the role what comes next."""

import time
from dataclasses import replace

from ...known_variables import dry_runs, misspellings
from ...model.errors import InvalidInput
from ...model.messages import Location, message
from ...model.variables import Variables
from ...reading import kubeconfig
from ...reading.selectors import check_hosts
from ...repair import preflight, runs, verification
from ...repair.lines import line
from ...repair.state import Access, HostProgress, Repair, Scope, Settings
from ...report.revisions import explained
from .. import choices, gathering, inventory, run_settings, slots
from ..adapter import AnsibleTask, show
from ..store import Lifetime, Slot
from . import ending, on_cluster
from .step import DONE_HOSTS, STOP, Step, TaskResult, save

_RUN = Slot[int]("run", Lifetime.PROCESS)  # all roles and plays of one ansible-playbook are one run in the journals


def begin(task: AnsibleTask) -> TaskResult:
    bare = Scope(list(task.args["parts"]), check_mode=task.check_mode)
    try:
        inventory.check_play(task)
    except InvalidInput as error:  # hosts that are out of step can't be led to the last task
        refusal = f"invalid-input: {explained(error)}"
        ending.add_to_report(Step(task, Repair(bare)), [refusal], [])
        return {"failed": True, "msg": refusal}
    try:
        variables = _settings(task)
        scope = replace(bare, settings=Settings.of(variables), again=bool(task.args.get("again")))
        repair, hosts = _from_inventory(task, scope, variables) if scope.rolls_back else _from_plan(task, scope)
    except InvalidInput as error:
        repair, hosts = Repair(bare, stop="error", failures=[f"invalid-input: {explained(error)}"]), []
    save(repair, hosts)
    STOP.put(repair.stop)
    return _next(task, repair)


def _settings(task: AnsibleTask) -> Variables:
    found, may_write = run_settings.read(task), not (task.check_mode or inventory.only_verifies(task))
    for problem in (*dry_runs(found.dry_runs if may_write else ()), *misspellings(found.names)):
        raise problem
    if task.args["parts"] != ["rollback"] and (survey := gathering.SURVEY.get()):
        wanted = run_settings.continued(found, survey.settings).variables
        for name in choices.new_settings(wanted, survey.settings.variables):
            if name not in ("noloop_name", "noloop_from"):
                summary = message("settings.after-the-plan", where=Location(name))
                raise InvalidInput(summary, message("settings.after-the-plan-fix"))
    return found.variables


def _from_plan(task: AnsibleTask, scope: Scope) -> tuple[Repair, list[HostProgress]]:
    orders, nodes = slots.ORDERS.get(), slots.ALL_NODE_ORDERS.get() or {}
    if not orders:
        raise InvalidInput(message("input.no-plan"), message("input.no-plan-fix"))
    in_play = {name: nodes[name] for name in task.variables["ansible_play_batch"] if name in nodes}
    return preflight.start(scope, orders, in_play)


def _from_inventory(task: AnsibleTask, scope: Scope, variables: Variables) -> tuple[Repair, list[HostProgress]]:
    """A rollback makes no plan, so a cluster that would be refused can still be rolled back."""
    groups, in_play = task.variables["groups"], set(task.variables["ansible_play_batch"])
    known, excluded = inventory.node_hosts(groups), set(inventory.excluded(variables, groups))
    names = [name for name in known if name in in_play and name not in excluded]
    check_hosts(sorted(excluded), known, "noloop_exclude")
    path, context = kubeconfig.chosen(variables)
    slots.KUBECONFIG.put((path, context))
    if not names and (known or not path):
        raise InvalidInput(message("input.nothing-to-roll-back"), message("input.nothing-to-roll-back-fix"))
    scope = replace(scope, hosts=names, partial=not set(known) <= in_play | excluded)
    only_last = variables.choice("noloop_undo", ("all", "last")) == "last"
    repair = Repair(scope, Access(path, context=context), undo="last" if only_last else "all")
    if not known:
        repair.notes.append(line("repair.objects-only"))
    if left := [name for name in known if name in excluded]:
        repair.notes.append(line("repair.excluded", hosts=left))
    control_plane = inventory.control_plane(groups)
    return repair, [HostProgress(name, control_plane=name in control_plane) for name in names]


def choose_hosts(step: Step) -> TaskResult:
    preflight.choose_access(step.repair, step.hosts)
    return _next(step.task, step.repair)


def decide(step: Step) -> TaskResult:
    """The last step before the first write."""
    repair = step.repair
    if repair.access.kubeconfig and (repair.undo or not repair.access.api_down) and not repair.stop:
        on_cluster.inspect(step)
    if runs.must_find_last(repair) and runs.find_last(repair, step.hosts):
        return _next(step.task, repair, sequence="11-last-run.yml")
    if not repair.undo:
        repair.run = _RUN.get() or int(time.time() * 1000)
        repair.run = runs.number_for_repair(repair, step.hosts)
        _RUN.put(repair.run)
    done = (DONE_HOSTS.get() or set()) | ((repair.scope.check_mode and ending.FORESEEN_HOSTS.get()) or set())
    preflight.decide(repair, step.hosts, step.orders, slots.ALL_NODE_ORDERS.get() or {}, done)
    for text in runs.consequences(repair, step.hosts):
        show(text, "bright purple")
    return _next(step.task, repair)


def keep_or_undo(step: Step) -> TaskResult:
    return _next(step.task, step.repair, sequence="undo" if verification.start_undo(step.repair, step.hosts) else "")


def _next(task: AnsibleTask, repair: Repair, **override: str | bool) -> TaskResult:
    """A task must be delegated to some host, also where its step runs on the controller or not at all."""
    hosts = {"api_host": repair.access.api_host or task.host, "query_host": repair.access.query_host or task.host}
    expecting = sorted({expectation.host for expectation in slots.EXPECTATIONS.get() or ()})
    steps = {"sequence": _sequence(repair), "batch_size": repair.scope.settings.batch_size, **override}
    return {"next": {**hosts, "expecting_hosts": expecting, **steps}}


def _sequence(repair: Repair) -> str:
    """The task file that follows the inspection."""
    if repair.stop:
        return ""
    if not repair.access.live:
        return "30-folders.yml"
    return "21-change.yml" if repair.scope.check_mode and repair.scope.changes else "20-machines.yml"
