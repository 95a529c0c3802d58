"""The collection, as the harness calls it: in this process for speed, or through its real playbooks."""

import json
from dataclasses import dataclass

from plugins.plugin_utils.installers.registry import INSTALLERS
from plugins.plugin_utils.reading.cluster import read_cluster, read_objects
from plugins.plugin_utils.reading.nodes import read_node
from plugins.plugin_utils.trace.forecast import Forecast
from tests.cases import product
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


def graph_of(inputs):
    """The cluster as it is now, for `resolve`. No check runs."""
    nodes = [read_node(host, host.snapshot, INSTALLERS) for host in inputs.hosts]
    cluster = read_cluster(inputs, nodes, read_objects(inputs, nodes), INSTALLERS)
    return Forecast(cluster, cluster.facts.installer).now


def errors_of(stage, cluster, corefiles):
    """Those of an audit, in this process."""
    return _errors(product.audit(_inputs(stage, cluster, corefiles, {})))


def in_process(stage, cluster, corefiles, variables):
    """Judge the nodes' files and the Corefiles. Unless the plan is refused, write its edits to the nodes."""
    before = _contents(stage.roots)
    done = product.repair(_inputs(stage, cluster, corefiles, variables), _roots(stage, cluster))
    errors = _errors(done)
    run = Run(errors, corefiles, changed=_contents(stage.roots) != before)
    assert done.passed != bool(run.refusals), done.log
    if run.refusals:
        return run
    planned = {key.partition("/")[2]: text for key, text in done.corefiles.items()}
    return Run(errors, corefiles | planned, run.changed or bool(planned))


def by_playbook(stage, cluster, corefiles, variables):
    """The same, with cluster.yml and noloop_root."""
    nodes = stage.nodes[: len(cluster["nodes"])]
    manifests = _write_manifests(stage, cluster, corefiles)
    ansible = Ansible(
        stage.lab,
        {"kube_control_plane": nodes[:1], "kube_node": nodes},
        {"ansible_connection": "local", "noloop_manifests": [manifests], **variables},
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


def _roots(stage, cluster):
    return {c.node_name(index): stage.roots[index] for index in range(len(cluster["nodes"]))}


def _inputs(stage, cluster, corefiles, variables):
    values = {"noloop_manifests": [_write_manifests(stage, cluster, corefiles)], **variables}
    roots = _roots(stage, cluster).items()
    return product.gather([product.read_host(name, at, values, name == c.node_name(0)) for name, at in roots], values)


def _errors(run):
    return [one for one in run.report["findings"] if one["severity"] == "error" and not one["accepted"]]


def _write_manifests(stage, cluster, corefiles):
    path = stage.lab.dir / "cluster.yaml"
    path.write_text(files.manifests(cluster, corefiles))
    return str(path)


def _contents(roots):
    return {path: path.read_bytes() for root in roots for path in root.rglob("*") if path.is_file()}
