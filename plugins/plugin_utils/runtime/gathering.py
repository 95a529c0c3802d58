"""The steps of a survey: begin, read each node, read the cluster. They leave what they find in the store."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail

from ...module_utils.kube import reading
from ..installers.kubespray.inventory import with_environment
from ..installers.registry import files_named_by, files_named_in
from ..known_variables import dry_runs, misspellings, unknown
from ..model.errors import InvalidInput
from ..model.inputs import Absence, HostInput, Inputs, LiveInput
from ..model.messages import Location, message
from ..model.objects import Objects
from ..model.variables import Variables
from ..reading.objects import read_manifests
from ..report import report_json
from . import approving, choices, controller_files, inventory, kubeconfig, manifest_files, probing, reports, slots
from .adapter import AnsibleTask
from .inventory import HostVariables
from .store import Lifetime, PerHost, Slot


@dataclass(frozen=True)
class Survey:
    """One reading of all nodes and the cluster."""

    play: str
    roles: list[str]  # those that it has served
    inherits: bool  # the variables of the play's last survey still hold
    output_dir: Path
    files: list[str]  # that the manifests name, for each node to read
    variables: Variables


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
    unfinished: bool
    context: str = ""


SURVEY = Slot[Survey]("survey", Lifetime.SURVEY)
CLUSTER = Slot[ClusterReading]("cluster reading", Lifetime.SURVEY)
EARLIER_REPORT = Slot[report_json.Json]("earlier report", Lifetime.SURVEY)
_HOST = PerHost[HostReading]("host reading", Lifetime.SURVEY)
_KUBECONFIGS = Slot[dict[str, str]]("api hosts", Lifetime.SURVEY)
_LAST_VARIABLES = PerHost[Variables]("host variables", Lifetime.PROCESS)


def begin(task: AnsibleTask) -> dict[str, Any]:
    if "_noloop_role" in task.variables or not inventory.is_out_of_step(task):
        return _begin(task)
    with controller_files.locked(Lifetime.PROCESS.folder):  # each host of such a play gets here, and the first begins
        _HOST[task.host].forget()
        last = SURVEY.get()
        return {"reused": True} if last and last.play == task.play_id else _begin(task)


def _begin(task: AnsibleTask) -> dict[str, Any]:
    """Unless the play's survey serves this role too, the last report is gone from here on. Only `explain` leaves it."""
    role, last = str(task.variables.get("_noloop_role", "detect")), SURVEY.get()
    earlier = last if last and last.play == task.play_id else None
    if earlier and choices.may_reuse(earlier.roles, role, repaired=bool(slots.REPAIRED.get())):
        _check_play(task, role, earlier.output_dir)
        SURVEY.put(replace(earlier, roles=[*earlier.roles, role]))
        return {"reused": True}
    inherits = bool(earlier) and role not in ("detect", "plan")
    variables = inventory.read_variables(task).variables
    variables = choices.inherited(variables, earlier.variables if earlier and inherits else None)
    try:
        folder = controller_files.output_dir(variables)
        _check_play(task, role, folder)
        of_batches = earlier and (reports.read(folder) if task.serial and slots.PLANNED.get() else EARLIER_REPORT.get())
        _clear(folder, continues=inherits or bool(task.variables.get("_noloop_again")))
        if of_batches and inventory.is_later_batch(task):
            EARLIER_REPORT.put(of_batches)
        if role != "explain":
            approving.APPROVAL.put(approval := approving.read(variables, folder))
            controller_files.write_report(
                folder, approving.kept_in(report_json.unfinished(controller_files.now()), approval)
            )
    except (InvalidInput, OSError) as error:
        why = reports.explained(error)
        raise AnsibleActionFail(f"invalid-input: noloop_output_dir can't be written: {why}") from None
    wanted = []
    with suppress(InvalidInput):  # the plan reports it
        wanted = files_named_in(Objects(read_manifests(manifest_files.read_manifests(variables))))
    SURVEY.put(Survey(task.play_id, [] if role == "detect" else [role], inherits, folder, wanted, variables))
    return {}


def _check_play(task: AnsibleTask, role: str, folder: Path) -> None:
    try:
        if role != "detect":
            inventory.check_play(task)
    except InvalidInput as error:
        if role != "explain":
            with suppress(InvalidInput, OSError):
                controller_files.write_report(folder, reports.refusal(error))
        raise AnsibleActionFail(f"invalid-input: {reports.explained(error)}") from None


def _clear(folder: Path, continues: bool) -> None:
    """A survey in the middle of a repair no longer sees what has been cured, so that is kept for its report."""
    Lifetime.SURVEY.end()
    if not continues:
        Lifetime.REPAIR.end()
    if slots.REPAIRED.get():
        with suppress(FileNotFoundError):
            EARLIER_REPORT.put(reports.read(folder))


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
    host, invalid, values = HostInput(task.host, variables=variables, absence="failed"), None, {}
    try:
        if task.host in inventory.excluded(variables, groups):
            host = replace(host, absence="excluded")
        else:
            root = inventory.root_of(task, variables)
            host = replace(host, variables=replace(variables, values={**variables.values, "noloop_root": root}))
            files = [path for path in (*survey.files, *files_named_by(variables)) if path.startswith("/")]
            reply = task.run_module("resolver_facts", {"root": root or "", "files": files})
            values, snapshot = reply.values, reply.values.get("ansible_facts", {}).pop("noloop_resolver", None)
            host = replace(host, snapshot=snapshot, absence="" if snapshot else "failed", error=reply.failure)
            if snapshot and variables.boolean("noloop_probe"):
                host = replace(host, probes=probing.probe_node(task, host))
            if "(noloop_root)" in host.error:
                raise InvalidInput(message("input.root-not-read", why=host.error))
    except InvalidInput as error:
        invalid = error
    _HOST[task.host].put(HostReading(host, given, invalid))
    if host.snapshot is None:
        return {"skipped": True, "msg": host.error or (reports.explained(invalid) if invalid else "In noloop_exclude.")}
    return {key: values[key] for key in ("ansible_facts", "upstreams") if values.get(key)}


def locate_api(task: AnsibleTask) -> dict[str, Any]:
    if slots.PLANNED.get():
        return {"api_hosts": []}
    groups, unread = task.variables["groups"], []
    hosts, control_plane = inventory.node_hosts(groups), inventory.control_plane(groups)
    variables, kubeconfigs = _lead_variables(hosts), {}
    if variables.values.get("noloop_kubeconfig"):
        with suppress(InvalidInput):  # the plan reports it
            path, context = kubeconfig.chosen(variables)
            facts = reading.read(path, context, _node_names(hosts))
            CLUSTER.put(replace(_cluster_reading("", path, facts), context=context))
    else:
        with suppress(InvalidInput):  # the plan reports it
            allowed = control_plane.difference(inventory.excluded(variables, groups))
            unread = [host for host in hosts if host in allowed and not _HOST[host].get()]
        kubeconfigs = choices.api_hosts(lambda: _read(hosts), unread)
    _KUBECONFIGS.put(kubeconfigs)
    return {"api_hosts": list(kubeconfigs)}


def read_cluster(task: AnsibleTask) -> dict[str, Any]:
    """Runs once for each of those nodes, until one gets an answer."""
    earlier = CLUSTER.get()
    if earlier and not earlier.live.error:
        return {"skipped": True, "msg": "Another node has answered."}
    path, known = _KUBECONFIGS.require()[task.delegate], _node_names(inventory.node_hosts(task.variables["groups"]))
    arguments = {"kubeconfig": path, "known_nodes": known}
    reply = task.run_module("cluster_facts", arguments, secret=True)  # a Corefile may hold credentials
    found = _cluster_reading(task.delegate, path, reply.values, reply.failure)
    if not (earlier and found.live.error) or len(found.live.objects) > len(earlier.live.objects):
        CLUSTER.put(found)
    return {}


def _node_names(hosts: list[str]) -> list[str]:
    """All that the inventory's nodes may be called in the cluster. Their kubelets need not be asked for settings."""
    return sorted({*hosts, *(one.snapshot["hostname"].lower() for one in _read(hosts) if one.snapshot)})


def _cluster_reading(host: str, path: str, facts: Mapping[str, Any], failure: str = "") -> ClusterReading:
    live = LiveInput(facts.get("objects", []), failure or facts.get("error", ""), facts.get("forbidden", []))
    return ClusterReading(host, path, live, bool(facts.get("unfinished")))


def gathered(task_vars: Mapping[str, Any], may_write: bool) -> Inputs:
    groups = task_vars["groups"]
    names, control_plane = inventory.node_hosts(groups), inventory.control_plane(groups)
    failed = set(task_vars["ansible_play_hosts_all"]) - set(task_vars["ansible_play_hosts"])
    in_play = failed.union(task_vars["ansible_play_batch"])
    hosts, spelt, dry, problems = [], set(), set(), []
    entries: dict[tuple[str, ...], tuple[str, list[str]]] = {}
    for name in names:
        absence: Absence = "failed" if name in in_play else "limit"
        found = _HOST[name].get()
        host = found.host if found else HostInput(name, absence=absence, error="an earlier task failed.")
        if found:
            spelt.update(found.given.ours)
            dry.update(found.given.dry_runs)
            problems += (
                [
                    InvalidInput(
                        message("input.on-host", host=Location(name), problem=found.invalid.summary), found.invalid.fix
                    )
                ]
                if found.invalid
                else []
            )
        if host.snapshot:  # a fleet may list every node in each node's /etc/hosts
            listed = host.snapshot["hosts"].items()
            host.snapshot["hosts"] = dict(entries.setdefault((entry[0], *entry[1]), entry) for entry in listed)
        hosts.append(replace(host, control_plane=name in control_plane))
    variables, manifests, cluster = _lead_variables(names), [], CLUSTER.get()
    try:
        manifests = manifest_files.read_manifests(variables)
    except InvalidInput as error:
        problems.append(error)
    try:
        kubeconfig.chosen(variables)
    except InvalidInput as error:
        problems.append(error)
    live, refused = cluster.live if cluster else None, dry if may_write else set()
    if live and live.error and not (live.objects or names):  # with nodes there is still something to judge and mend
        problems.append(
            InvalidInput(message("input.cluster-not-read", why=live.error), message("input.cluster-not-read-fix"))
        )
    problems = [*dry_runs(refused), *misspellings(spelt - refused), *problems]
    return Inputs(hosts, variables, inventory.is_grouped(groups), manifests, live, problems, unknown(spelt - refused))


def _read(hosts: list[str]) -> Iterator[HostInput]:
    return (found.host for host in hosts if (found := _HOST[host].get()))


def _lead_variables(hosts: list[str]) -> Variables:
    """Those of the first control plane node, which speaks for the cluster."""
    return with_environment((next(_read(hosts), None) or SURVEY.require()).variables, os.environ)
