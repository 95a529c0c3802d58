"""The steps that gather: begin a run, read a node, read the cluster. They leave what they find in the store."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from ansible.errors import AnsibleActionFail, AnsibleError

from ...module_utils import kube_facts
from ..documents import text_at
from ..errors import InvalidInput
from ..inputs import Absence, HostInput, Inputs, LiveInput
from ..installers import kubeadm
from ..installers.kubespray_hosts import chosen_paths
from ..known_variables import misspellings
from ..outputs import report
from ..probes import Probes
from ..reading.objects import Objects, read_manifests
from ..variables import Variables
from . import controller_files, inventory, manifest_files, probing, store

Result = dict[str, Any]
_NO_ADDRESSES: list[str] = []


def play_id(action: Any) -> str:
    return str(action._task.get_play()._uuid)


def begin(action: Any, task_vars: Mapping[str, Any]) -> Result:
    """From here on, the last run's report is gone."""
    shutil.rmtree(store.path_of("any").parent, ignore_errors=True)
    saved = inventory.read_variables(action, task_vars)
    variables = inventory.as_variables(saved)
    try:
        folder = controller_files.output_dir(variables)
        controller_files.write_report(folder, report.unfinished(controller_files.now()))
    except (InvalidInput, OSError) as error:
        raise AnsibleActionFail(f"invalid-input: noloop_output_dir can't be written: {error}") from None
    wanted = []
    with suppress(InvalidInput):  # the plan reports it
        objects = Objects(read_manifests(manifest_files.read_manifests(variables)))
        wanted = [text_at(kubeadm.kubelet_configuration(objects)[0], "resolvConf")]
        wanted.append(kubeadm.registration_arguments(objects).get("resolv-conf", ""))
    store.save({"play": play_id(action), "output_dir": str(folder), "files": wanted, "variables": saved}, "run")
    return {}


def read_node(action: Any, task_vars: dict[str, Any]) -> Result:
    """A host that can't be read is a finding, not a failed task: the report must still be written."""
    host = str(task_vars["inventory_hostname"])
    if not inventory.is_node(task_vars["group_names"], task_vars["groups"], host):
        return {"skipped": True, "msg": "Not a node."}
    saved = inventory.read_variables(action, task_vars)
    record: dict[str, Any] = {"variables": saved, "snapshot": None, "absence": "failed", "error": ""}
    result: Result = {}
    try:
        variables = inventory.as_variables(saved)
        if host in inventory.excluded(variables, task_vars["groups"]):
            record["absence"] = "excluded"
        else:
            saved["values"]["noloop_root"] = root = root_of(action, variables)
            files = [path for path in (*store.load("run")["files"], *chosen_paths(variables)) if path.startswith("/")]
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
        store.save({"host": "", "kubeconfig": path, **kube_facts.read(path)}, "cluster")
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
    if not (earlier and error):
        store.save(
            {"host": host, "kubeconfig": kubeconfig, "error": error, "unfinished": result.get("unfinished"), **facts},
            "cluster",
        )
    return {}


def gathered(task_vars: Mapping[str, Any]) -> Inputs:
    groups = task_vars["groups"]
    names, control_plane = inventory.node_hosts(groups), inventory.control_plane(groups)
    in_play = set(task_vars["ansible_play_batch"]) | (
        set(task_vars["ansible_play_hosts_all"]) - set(task_vars["ansible_play_hosts"])
    )
    hosts, spelt, problems = [], set(), []
    for name in names:
        record = store.load("host", name)
        if record is None:
            absence: Absence = "failed" if name in in_play else "limit"
            hosts.append(
                HostInput(name, control_plane=name in control_plane, absence=absence, error="an earlier task failed.")
            )
            continue
        spelt.update(record["variables"]["ours"])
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
    return Inputs(hosts, variables, inventory.is_grouped(groups), manifests, live, [*misspellings(spelt), *problems])


def _lead_variables(hosts: list[str]) -> Variables:
    """Those of the first control plane node, with which Kubespray renders its Corefiles."""
    records = (store.load("host", host) for host in hosts)
    saved = next(filter(None, records), store.load("run"))["variables"]
    if "OS_AUTH_URL" in os.environ and saved["values"].get("external_cloud_provider") == "openstack":
        saved["values"].setdefault("external_openstack_auth_url", os.environ["OS_AUTH_URL"])  # Kubespray's default
    return inventory.as_variables(saved)
