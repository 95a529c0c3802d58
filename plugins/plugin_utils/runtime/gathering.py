"""The steps of a survey: begin, read each node, read the cluster. They leave what they find in the store."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail

from .. import api
from ..installers.kubespray.inventory import with_environment
from ..installers.registry import files_named_by, files_named_in
from ..known_variables import dry_runs
from ..model.errors import InvalidInput
from ..model.inputs import Absence, HostInput, Inputs, LiveInput
from ..model.measurements import probe_mode
from ..model.messages import Location, message
from ..model.objects import Objects
from ..model.variables import Variables
from ..reading import kubeconfig, manifest_files, run_wide
from ..reading.paths import output_dir
from ..repair import reviewed
from ..repair.approval import Approval
from ..report import output_folder, report_json, revisions
from . import choices, inventory, run_settings, slots
from .adapter import AnsibleTask
from .inventory import HostVariables
from .later_plays import later_values
from .store import Lifetime, PerHost, Slot


@dataclass(frozen=True)
class Survey:
    """One reading of all nodes and the cluster."""

    play: str
    roles: list[str]  # those that it has served
    inherits: bool  # the variables of the play's last survey still hold
    output_dir: Path
    files: list[str]  # that the manifests name, for each node to read
    settings: run_settings.RunSettings


@dataclass(frozen=True)
class HostReading:
    host: HostInput
    given: HostVariables
    invalid: InvalidInput | None = None


@dataclass(frozen=True)
class ClusterReading:
    host: str  # "" for the controller
    kubeconfig: str
    live: LiveInput


SURVEY = Slot[Survey]("survey", Lifetime.SURVEY)
CLUSTER = Slot[ClusterReading]("cluster reading", Lifetime.SURVEY)
APPROVAL = Slot[Approval | InvalidInput | None]("approval", Lifetime.SURVEY)  # as the survey found it at its start
EARLIER_REPORT = Slot[report_json.Json]("earlier report", Lifetime.SURVEY)
_HOST = PerHost[HostReading]("host reading", Lifetime.SURVEY)
_KUBECONFIGS = Slot[dict[str, str]]("api hosts", Lifetime.SURVEY)
_LAST_VARIABLES = PerHost[Variables]("host variables", Lifetime.PROCESS)


def begin(task: AnsibleTask) -> dict[str, Any]:
    if "_noloop_role" in task.variables or not inventory.is_out_of_step(task):
        return _begin(task)
    with output_folder.locked(Lifetime.PROCESS.folder):  # each host of such a play gets here, and the first begins
        _HOST[task.host].forget()
        last = SURVEY.get()
        return {"reused": True} if last and last.play == task.play_id else _begin(task)


def _begin(task: AnsibleTask) -> dict[str, Any]:
    """Unless the play's survey serves this role too, the last report is gone from here on. A question leaves it."""
    role, last = str(task.variables.get("_noloop_role", "detect")), SURVEY.get()
    earlier = last if last and last.play == task.play_id else None
    settings = _checked_settings(task, role, earlier)
    is_reusable = bool(earlier and choices.may_reuse(earlier.roles, role, repaired=bool(slots.REPAIRED.get())))
    inherits = is_reusable or (bool(earlier) and role not in ("detect", "plan"))
    if earlier and inherits:
        settings = run_settings.continued(settings, earlier.settings)
    variables = settings.variables
    if earlier and is_reusable and not choices.new_settings(variables, earlier.settings.variables):
        SURVEY.put(replace(earlier, roles=[*earlier.roles, role], settings=settings))
        return {"reused": True}
    try:
        folder = output_dir(variables)
        of_batches = earlier and (
            revisions.read(folder) if task.serial and slots.PLANNED.get() else EARLIER_REPORT.get()
        )
        _clear(folder, continues=inherits or bool(task.variables.get("_noloop_again")))
        if of_batches and inventory.is_later_batch(task):
            EARLIER_REPORT.put(of_batches)
        APPROVAL.put(approval := reviewed.read(variables, folder))
        if role not in choices.QUESTIONS:
            api.begin_report(folder, approval)
    except (InvalidInput, OSError) as error:
        why = revisions.explained(error)
        raise AnsibleActionFail(f"invalid-input: noloop_output_dir can't be written: {why}") from None
    wanted = []
    with suppress(InvalidInput):  # the plan reports it
        manifests = manifest_files.read_manifests(variables)
        wanted = files_named_in(Objects(manifests.repository.objects))
        slots.MANIFESTS.put(manifests)
    SURVEY.put(Survey(task.play_id, [] if role == "detect" else [role], inherits, folder, wanted, settings))
    return {}


def _checked_settings(task: AnsibleTask, role: str, earlier: Survey | None) -> run_settings.RunSettings:
    """Fails the task, and says so in the report, if the play or the settings allow no run."""
    try:
        if role != "detect":
            inventory.check_play(task)
        return run_settings.read(task)
    except InvalidInput as error:
        if role not in choices.QUESTIONS:
            with suppress(InvalidInput, OSError):
                folder = earlier.output_dir if earlier else output_dir(inventory.read_variables(task).variables)
                output_folder.write_report(folder, revisions.refusal(error))
        raise AnsibleActionFail(f"invalid-input: {revisions.explained(error)}") from None


def _clear(folder: Path, continues: bool) -> None:
    """A survey in the middle of a repair no longer sees what has been fixed, so that is kept for its report."""
    Lifetime.SURVEY.end()
    if not continues:
        Lifetime.REPAIR.end()
    if slots.REPAIRED.get():
        with suppress(FileNotFoundError):
            EARLIER_REPORT.put(revisions.read(folder))


def read_node(task: AnsibleTask) -> dict[str, Any]:
    """A host that can't be read is a finding, not a failed task: the report must still be written."""
    groups = task.variables["groups"]
    if not inventory.is_node(task.variables["group_names"], groups, task.host):
        return {"skipped": True, "msg": "Not a node."}
    if _HOST[task.host].get():
        return {"reused": True}
    survey, given = SURVEY.require(), inventory.read_variables(task)
    variables = choices.inherited(given.variables, _LAST_VARIABLES[task.host].get() if survey.inherits else None)
    _LAST_VARIABLES[task.host].put(variables)
    variables = run_wide.overridden(variables, run_settings.only_run_wide(survey.settings.variables))
    variables = replace(variables, later=later_values(task))
    host, invalid, values = HostInput(task.host, variables=variables, absence="failed"), None, {}
    try:
        if task.host in inventory.excluded(variables, groups):
            host = replace(host, absence="excluded")
        else:
            root = inventory.root_of(task, variables)
            host = replace(host, variables=replace(variables, values={**variables.values, "noloop_root": root}))
            files = [path for path in (*survey.files, *files_named_by(variables)) if path.startswith("/")]
            reply = task.call("node.facts.read", root or "", files)
            values = {**reply.values, **reply.values.get("outcome", {})}
            snapshot, failure = values.get("snapshot"), values.get("error") or reply.failure
            host = replace(host, snapshot=snapshot, absence="" if snapshot else "failed", error=failure)
            mode = probe_mode(variables)
            if snapshot and not root and (mode == "true" or (mode == "auto" and snapshot["pods"])):
                slots.MAY_PROBE.put(True)
            if values.get("root_is_no_folder"):
                raise InvalidInput(message("input.root-not-read", why=host.error))
    except InvalidInput as error:
        invalid = error
    _HOST[task.host].put(HostReading(host, given, invalid))
    if host.snapshot is None:
        return {
            "skipped": True,
            "msg": host.error or (revisions.explained(invalid) if invalid else "In noloop_exclude."),
        }
    return {key: values[key] for key in ("ansible_facts", "upstreams") if values.get(key)}


def locate_api(task: AnsibleTask) -> dict[str, Any]:
    if slots.PLANNED.get():
        return {"api_hosts": [], "probes": False}
    groups, unread = task.variables["groups"], []
    hosts, control_plane = inventory.node_hosts(groups), inventory.control_plane(groups)
    variables, kubeconfigs = _lead_variables(hosts), {}
    if variables.values.get("noloop_kubeconfig"):
        with suppress(InvalidInput):  # the plan reports it
            path, context = kubeconfig.chosen(variables)
            slots.KUBECONFIG.put((path, context))
            if live := api.read_cluster(variables, _node_names(hosts)):
                CLUSTER.put(ClusterReading("", path, live))
    else:
        with suppress(InvalidInput):  # the plan reports it
            allowed = control_plane.difference(inventory.excluded(variables, groups))
            unread = [host for host in hosts if host in allowed and not _HOST[host].get()]
        kubeconfigs = choices.api_hosts(lambda: _read(hosts), unread)
    _KUBECONFIGS.put(kubeconfigs)
    return {"api_hosts": list(kubeconfigs), "probes": bool(slots.MAY_PROBE.get())}


def read_cluster(task: AnsibleTask) -> dict[str, Any]:
    """Runs once for each of those nodes, until one gets an answer."""
    earlier = CLUSTER.get()
    if earlier and not earlier.live.error:
        return {"skipped": True, "msg": "Another node has answered."}
    path, known = _KUBECONFIGS.require()[task.delegate], _node_names(inventory.node_hosts(task.variables["groups"]))
    arguments = {"kubeconfig": path, "known_nodes": known}
    reply = task.run_module("cluster_facts", arguments, secret=True)  # a Corefile may hold credentials
    found = ClusterReading(
        task.delegate, path, LiveInput.of({"error": reply.failure} if reply.failure else reply.values)
    )
    if not (earlier and found.live.error) or len(found.live.objects) > len(earlier.live.objects):
        CLUSTER.put(found)
    return {}


def _node_names(hosts: list[str]) -> list[str]:
    """All that the inventory's nodes may be called in the cluster. Their kubelets need not be asked for settings."""
    return sorted({*hosts, *(reading.snapshot["hostname"].lower() for reading in _read(hosts) if reading.snapshot)})


def gathered(task_vars: Mapping[str, Any], may_write: bool) -> Inputs:
    groups = task_vars["groups"]
    names, control_plane = inventory.node_hosts(groups), inventory.control_plane(groups)
    failed = set(task_vars["ansible_play_hosts_all"]) - set(task_vars["ansible_play_hosts"])
    in_play = failed.union(task_vars["ansible_play_batch"])
    settings = SURVEY.require().settings
    hosts, spelt, dry, problems = [], set(settings.names), set(settings.dry_runs), []
    entries: dict[tuple[str, ...], tuple[str, list[str]]] = {}
    for name in names:
        absence: Absence = "failed" if name in in_play else "limit"
        found = _HOST[name].get()
        host = found.host if found else HostInput(name, absence=absence, error="an earlier task failed.")
        if found:
            spelt.update(found.given.prefixed)
            dry.update(found.given.dry_runs)
        if found and found.invalid:
            summary = message("input.on-host", host=Location(name), problem=found.invalid.summary)
            problems.append(InvalidInput(summary, found.invalid.fix))
        if host.snapshot:  # a fleet may list every node in each node's /etc/hosts
            listed = host.snapshot["hosts"].items()
            host.snapshot["hosts"] = dict(entries.setdefault((entry[0], *entry[1]), entry) for entry in listed)
        hosts.append(replace(host, control_plane=name in control_plane))
    cluster, refused = CLUSTER.get(), dry if may_write else set()
    live, manifests = cluster.live if cluster else None, slots.MANIFESTS.get() or ()
    inputs = api.gather(_lead_variables(names), hosts, live, spelt - refused, manifests)
    problems = [*dry_runs(refused), *problems, *inputs.problems]
    if probed := slots.PROBED.get():
        problems += probed.problems
        return replace(
            inputs, live=probed.live, notices=probed.notices, problems=problems, measurements=probed.measurements
        )
    senders = names if slots.MAY_PROBE.get() else ()
    measurements = [measured for name in senders for measured in slots.MEASUREMENTS[name].get() or ()]
    return replace(inputs, grouped=inventory.is_grouped(groups), problems=problems, measurements=measurements)


def _read(hosts: list[str]) -> Iterator[HostInput]:
    return (found.host for host in hosts if (found := _HOST[host].get()))


def _lead_variables(hosts: list[str]) -> Variables:
    """Those of the first control plane node, which speaks for the cluster."""
    lead, first_read = SURVEY.require().settings.variables, next(_read(hosts), None)
    variables = first_read.variables if first_read else lead
    if first_read and first_read.name != hosts[0]:  # outside the play, it lacks the facts that the play has set
        variables = run_wide.overridden(variables, Variables(lead.values))
    return with_environment(variables, os.environ)
