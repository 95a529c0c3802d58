"""The steps that gather: begin a run, read a node, read the cluster. They leave what they find in the store."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail, AnsibleError

from ...module_utils.kube import reading
from ..installers.kubeadm import installer
from ..installers.kubespray.hosts import chosen_paths
from ..known_variables import OWN, dry_runs, misspellings, unknown
from ..model.documents import text_at
from ..model.errors import InvalidInput
from ..model.inputs import Absence, HostInput, Inputs, LiveInput
from ..model.objects import Objects
from ..model.probes import Probes
from ..model.variables import Variables
from ..outputs import report
from ..reading.objects import read_manifests
from . import controller_files, inventory, manifest_files, plays, probing, reports, slots, store
from .reports import explained

Result = dict[str, Any]
_NO_ADDRESSES: list[str] = []
_ROLE_DEFAULTS: tuple[object, ...] = (None, False, [], "auto", "noloop-output")


def begin(action: Any, task_vars: Mapping[str, Any]) -> Result:
    """Unless the play's survey serves this role too, the last report is gone from here on."""
    role, earlier = str(task_vars.get("_noloop_role", "detect")), plays.survey_of_play(action)
    if earlier and plays.may_reuse(earlier, role):
        _check_play(action, task_vars, role, Path(earlier["output_dir"]))
        store.save({**earlier, "roles": [*earlier["roles"], role]}, "run")
        return {"reused": True}
    inherits = bool(earlier) and role not in ("detect", "plan")
    saved = _inherited(inventory.read_variables(action, task_vars), earlier if inherits else None)
    variables = inventory.as_variables(saved)
    try:
        folder = controller_files.output_dir(variables)
        _check_play(action, task_vars, role, folder)
        _clear(folder, continues=inherits or bool(task_vars.get("_noloop_again")))
        controller_files.write_report(folder, report.unfinished(controller_files.now()))
    except (InvalidInput, OSError) as error:
        raise AnsibleActionFail(f"invalid-input: noloop_output_dir can't be written: {explained(error)}") from None
    wanted = []
    with suppress(InvalidInput):  # the plan reports it
        objects = Objects(read_manifests(manifest_files.read_manifests(variables)))
        wanted = [text_at(installer.kubelet_configuration(objects)[0], "resolvConf")]
        wanted.append(installer.registration_arguments(objects).get("resolv-conf", ""))
    run = {"play": plays.play_id(action), "roles": [] if role == "detect" else [role], "inherits": inherits}
    store.save({**run, "output_dir": str(folder), "files": wanted, "variables": saved}, "run")
    return {}


def _check_play(action: Any, task_vars: Mapping[str, Any], role: str, folder: Path) -> None:
    try:
        plays.check(action, task_vars, allow_serial=role == "detect")
    except InvalidInput as error:
        with suppress(InvalidInput, OSError):
            controller_files.write_report(folder, reports.refusal(error))
        raise AnsibleActionFail(f"invalid-input: {explained(error)}") from None


def _clear(folder: Path, continues: bool) -> None:
    """A survey in the middle of a repair no longer sees what has been cured, so that is kept for its report."""
    repair = store.load("repair") if continues else None
    store.clear()
    store.Lifetime.SURVEY.end()
    if not continues:
        store.Lifetime.REPAIR.end()
    with suppress(FileNotFoundError):
        if repair or slots.REPAIRED.get():
            store.save(repair, "repair")
            store.save(reports.read(folder), "earlier-report")


def _inherited(saved: dict[str, Any], earlier: Mapping[str, Any] | None) -> dict[str, Any]:
    """What was given to the role detect or plan alone still holds when a later role reads the nodes again."""
    for name, value in earlier["variables"]["values"].items() if earlier else ():
        is_unset = saved["values"].get(name) in (_ROLE_DEFAULTS if name in OWN else (None,))
        if is_unset and name not in saved["broken"]:
            saved["values"][name] = value
    return saved


def read_node(action: Any, task_vars: dict[str, Any]) -> Result:
    """A host that can't be read is a finding, not a failed task: the report must still be written."""
    host = str(task_vars["inventory_hostname"])
    if not inventory.is_node(task_vars["group_names"], task_vars["groups"], host):
        return {"skipped": True, "msg": "Not a node."}
    if store.path_of("host", host).exists():
        return {"reused": True}
    run = store.load("run")
    earlier = store.load(store.LASTING, "variables", host) if run["inherits"] else None
    saved = _inherited(inventory.read_variables(action, task_vars), earlier)
    store.save({"variables": saved}, store.LASTING, "variables", host)
    record: dict[str, Any] = {"variables": saved, "snapshot": None, "absence": "failed", "error": ""}
    result: Result = {}
    try:
        variables = inventory.as_variables(saved)
        if host in inventory.excluded(variables, task_vars["groups"]):
            record["absence"] = "excluded"
        else:
            saved["values"]["noloop_root"] = root = root_of(action, variables)
            files = [path for path in (*run["files"], *chosen_paths(variables)) if path.startswith("/")]
            result = call(action, task_vars, "resolver_facts", {"root": root or "", "files": files})
            record["snapshot"] = result.get("ansible_facts", {}).pop("noloop_resolver", None)
            record.update(absence="" if record["snapshot"] else "failed", error=failure(result))
            if record["snapshot"] and variables.boolean("noloop_probe"):
                record["probes"] = asdict(_probe(action, task_vars, HostInput(host, record["snapshot"], variables)))
            if "(noloop_root)" in record["error"]:
                raise InvalidInput(f"{record['error']}.")
    except InvalidInput as error:
        record["invalid"] = str(error)
    store.save(record, "host", host)
    if record["snapshot"] is None:
        return {"skipped": True, "msg": record["error"] or record.get("invalid", "In noloop_exclude.")}
    return {key: result[key] for key in ("ansible_facts", "upstreams") if result.get(key)}


def _probe(action: Any, task_vars: dict[str, Any], host: HostInput) -> Probes:
    def module(arguments: dict[str, Any]) -> tuple[Result, str]:
        result = call(action, task_vars, "dns_probe", arguments)
        return result, failure(result)

    return probing.probe_node(host, module)


def call(action: Any, task_vars: dict[str, Any], module: str, arguments: dict[str, Any]) -> Result:
    try:
        return dict(action._execute_module(f"noloop.dns.{module}", arguments, task_vars=task_vars))
    except AnsibleError as error:
        return {"failed": True, "msg": str(error)}
    finally:
        with suppress(AnsibleError):
            action._remove_tmp_path(action._connection._shell.tmpdir)


def keep_output_from_log(action: Any) -> None:
    """At -vvv the ssh plugin prints all that a module returns, and a Corefile may hold a plugin's credentials."""
    action._connection._play_context.no_log = True


def failure(result: Result) -> str:
    words = f"{result.get('msg', '')} {result.get('module_stderr', '')}".split() if result.get("failed") else []
    return " ".join(words)[:300]


def root_of(action: Any, variables: Variables) -> str | None:
    root = variables.text("noloop_root")
    if not root and variables.values.get("noloop_root") is not None:
        raise InvalidInput("noloop_root is empty. Unset it to mean the host itself.")
    is_local = action._connection.transport == "local"
    return (str(controller_files.absolute(root)) if is_local else root) if root else None


def locate_api(task_vars: Mapping[str, Any]) -> Result:
    """Choose up to three control plane nodes to ask the API server from, since one may be the broken one."""
    if store.load("planned"):
        return {"api_hosts": []}
    groups, candidates = task_vars["groups"], []
    hosts = inventory.node_hosts(groups)
    control_plane, installers = inventory.control_plane(groups), set()
    variables = _lead_variables(hosts)
    for host in hosts:
        record = store.load("host", host)
        if record and record["snapshot"] and not record["variables"]["values"].get("noloop_root"):
            snapshot = record["snapshot"]
            candidates += [[host, snapshot["kubeconfig"]]] if snapshot["kubeconfig"] else []
            installers.add((snapshot["rancher"] or {}).get("product", ""))
        if len(candidates) == 3:
            break
    if not candidates and installers:  # --limit has left the control plane out; it is still only read
        product = max(installers)
        path = f"/etc/rancher/{product}/{product}.yaml" if product else "/etc/kubernetes/admin.conf"
        unseen = [host for host in hosts if host in control_plane and not store.path_of("host", host).exists()]
        with suppress(InvalidInput):  # the plan reports it
            excluded = inventory.excluded(variables, groups)
            candidates = [[host, path] for host in unseen if host not in excluded][:1]
    if own := variables.values.get("noloop_kubeconfig"):
        path = str(controller_files.absolute(str(own)))
        store.save({"host": "", "kubeconfig": path, **reading.read(path)}, "cluster")
        candidates = []
    store.save(dict(candidates), "api-hosts")
    return {"api_hosts": [host for host, _ in candidates]}


def read_cluster(action: Any, task_vars: dict[str, Any]) -> Result:
    """Runs once for each of those nodes, until one gets an answer."""
    earlier, host = store.load("cluster"), str(action._task.delegate_to)
    if earlier and not earlier["error"]:
        return {"skipped": True, "msg": "Another node has answered."}
    kubeconfig = store.load("api-hosts")[host]
    keep_output_from_log(action)
    result = call(action, task_vars, "cluster_facts", {"kubeconfig": kubeconfig})
    facts = {"objects": result.get("objects", []), "forbidden": result.get("forbidden", [])}
    error = failure(result) or result.get("error", "")
    if not (earlier and error) or len(facts["objects"]) > len(earlier["objects"]):
        store.save(
            {"host": host, "kubeconfig": kubeconfig, "error": error, "unfinished": result.get("unfinished"), **facts},
            "cluster",
        )
    return {}


def gathered(task_vars: Mapping[str, Any], may_write: bool) -> Inputs:
    groups = task_vars["groups"]
    names, control_plane = inventory.node_hosts(groups), inventory.control_plane(groups)
    in_play = set(task_vars["ansible_play_batch"]) | (
        set(task_vars["ansible_play_hosts_all"]) - set(task_vars["ansible_play_hosts"])
    )
    hosts, spelt, dry, problems = [], set(), set(), []
    for name in names:
        record = store.load("host", name)
        if record is None:
            absence: Absence = "failed" if name in in_play else "limit"
            hosts.append(
                HostInput(name, control_plane=name in control_plane, absence=absence, error="an earlier task failed.")
            )
            continue
        spelt.update(record["variables"]["ours"])
        dry.update(record["variables"]["dry_runs"])
        problems += [InvalidInput(f"On {name}: {record['invalid']}")] if "invalid" in record else []
        if snapshot := record["snapshot"]:  # a fleet may list every node in each node's /etc/hosts
            snapshot["hosts"] = {sys.intern(entry): _NO_ADDRESSES for entry in snapshot["hosts"]}
        variables = inventory.as_variables(record["variables"])
        probes = Probes(**record.get("probes", {}))
        hosts.append(
            HostInput(name, snapshot, variables, name in control_plane, record["absence"], record["error"], probes)
        )
    variables, manifests = _lead_variables(names), []
    try:
        manifests = manifest_files.read_manifests(variables)
    except InvalidInput as error:
        problems.append(error)
    cluster = store.load("cluster")
    if cluster and not cluster["host"] and not os.path.isfile(cluster["kubeconfig"]):
        problems.append(
            InvalidInput(f"noloop_kubeconfig names {cluster['kubeconfig']}, which is no file on the controller.")
        )
    live = LiveInput(cluster["objects"], cluster["error"], cluster["forbidden"]) if cluster else None
    refused = dry if may_write else set()
    problems = [*dry_runs(refused), *misspellings(spelt - refused), *problems]
    return Inputs(hosts, variables, inventory.is_grouped(groups), manifests, live, problems, unknown(spelt - refused))


def _lead_variables(hosts: list[str]) -> Variables:
    """Those of the first control plane node, with which Kubespray renders its Corefiles."""
    records = (store.load("host", host) for host in hosts)
    saved = next(filter(None, records), store.load("run"))["variables"]
    if "OS_AUTH_URL" in os.environ and saved["values"].get("external_cloud_provider") == "openstack":
        saved["values"].setdefault("external_openstack_auth_url", os.environ["OS_AUTH_URL"])  # Kubespray's default
    return inventory.as_variables(saved)
