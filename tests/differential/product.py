"""The collection, as the harness calls it: in this process for speed, or through its real playbooks."""

import json
from dataclasses import dataclass
from pathlib import Path

from plugins.module_utils.collect import collect
from plugins.module_utils.edits import render_edit
from plugins.module_utils.root import Root
from plugins.plugin_utils import pipeline
from plugins.plugin_utils.inputs import HostInput, Inputs
from plugins.plugin_utils.variables import Variables
from tests.differential import cluster as c
from tests.differential import files
from tests.lab.ansible import Ansible

_OUTPUTS = {"coredns": "Corefile", "node-local-dns": "Corefile.nodelocal"}


@dataclass
class Run:
    errors: list[dict]  # as in report.json
    corefiles: dict[str, str]  # under the plan
    changed: bool

    @property
    def refusals(self):
        return [error for error in self.errors if not error["fixed_by_plan"]]


def in_process(stage, cluster, corefiles, variables):
    """Judge the nodes' files and the Corefiles. Unless the plan is refused, write its edits to the nodes."""
    roots = {c.node_name(index): Root(str(stage.roots[index])) for index in range(len(cluster["nodes"]))}
    given = Variables(variables)
    hosts = [HostInput(name, collect(root, []), given, name == c.node_name(0)) for name, root in roots.items()]
    manifests = [("cluster.yaml", files.manifests(cluster, corefiles).encode())]
    result = pipeline.run(Inputs(hosts, given, manifests=manifests))
    fields = ("code", "moments", "hosts", "fixed_by_plan", "message", "fix")
    errors = [{name: getattr(finding, name) for name in fields} for finding in result.errors]
    if result.refused:
        return Run(errors, corefiles, changed=False)
    edits = [(roots[host], edit) for host, change in result.planning.delivery.nodes.items() for edit in change.edits]
    for root, edit in edits:
        path = Path(root.locate(edit["path"]))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(render_edit(root, edit, path.read_bytes() if path.exists() else None))
    planned = {key.partition("/")[2]: text for key, text in result.planning.draft.plan.corefiles.items()}
    return Run(errors, corefiles | planned, changed=bool(edits or planned))


def by_playbook(stage, cluster, corefiles, variables):
    """The same, with cluster.yml and noloop_root."""
    nodes = stage.nodes[: len(cluster["nodes"])]
    manifests = stage.lab.dir / "cluster.yaml"
    manifests.write_text(files.manifests(cluster, corefiles))
    ansible = Ansible(
        stage.lab,
        {"kube_control_plane": nodes[:1], "kube_node": nodes},
        {"ansible_connection": "local", "noloop_manifests": [str(manifests)], **variables},
        {node.name: {"noloop_root": str(root)} for node, root in zip(nodes, stage.roots, strict=False)},
    )
    before = _contents(stage.roots)
    played = ansible.playbook("noloop.dns.cluster", check=False)
    accepted = variables.get("noloop_accept", [])
    errors = [one for one in ansible.report()["findings"] if one["severity"] == "error" and one["code"] not in accepted]
    run = Run(errors, corefiles, changed=_contents(stage.roots) != before)
    assert bool(played.returncode) == bool(run.refusals), played.output + json.dumps(errors)
    if run.refusals:
        return run
    planned = {name: (ansible.output_dir / _OUTPUTS[name]).read_text() for name in corefiles}
    return Run(errors, planned, run.changed or planned != corefiles)


def _contents(roots):
    return {path: path.read_bytes() for root in roots for path in root.rglob("*") if path.is_file()}
