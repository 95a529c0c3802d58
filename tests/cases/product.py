"""Every call that the cases, the property tests and the differential test make into the collection's Python."""

import json
import os
import time
from dataclasses import dataclass, field, replace

from plugins.module_utils.node.collect import collect
from plugins.module_utils.node.root import Root
from plugins.module_utils.repair.node import steps
from plugins.plugin_utils import api
from plugins.plugin_utils.installers.registry import files_named_by
from plugins.plugin_utils.model.cluster import DnsServer, Workload
from plugins.plugin_utils.model.inputs import HostInput, LiveInput
from plugins.plugin_utils.model.variables import EXPORTED, Variables
from plugins.plugin_utils.repair import handover
from plugins.plugin_utils.report import explanation, explanation_text, terminal
from plugins.plugin_utils.trace.processes import Process

_TERMS = {
    "holder": {"controller": "cases", "machine": "cases", "pid": os.getpid(), "started": "0"},
    "dead": [],
    "lock_seconds": 60,
    "timeout": 0,
    "settle": 0,
    "reconnect": 0,
    "since_api_restart": None,
    "undo": "",
    "keep_edits": False,
    "cured": [],
    "reroutes": [],
    "run": 0,
    "broken_before": False,
}


@dataclass
class Run:
    passed: bool
    report: dict
    outputs: dict[str, str]
    log: str = ""
    corefiles: dict[str, str] = field(default_factory=dict)  # those that the plan changes; only in process
    status: int = 0  # of ansible-playbook

    def codes(self, severity="error"):
        return sorted({finding["code"] for finding in self.report["findings"] if finding["severity"] == severity})


def read_host(name, root, values, control_plane, absence=""):
    variables = Variables(values)
    snapshot = None if absence else collect(Root(str(root)), files_named_by(variables))
    return HostInput(name, snapshot, variables, control_plane, absence)


def gather(hosts, values, live_objects=None):
    """`values` are the cluster's variables. The files that their noloop_manifests names are read here."""
    return api.gather(Variables(values), hosts, None if live_objects is None else LiveInput(live_objects))


def audit(inputs, approval=None) -> Run:
    found = api.check(inputs, approval)
    return _shown(found, found.passed)


def explain(inputs, name, asker="pod") -> Run:
    values = {**inputs.variables.values, "noloop_name": name, "noloop_from": asker}
    found = api.follow(replace(inputs, variables=replace(inputs.variables, values=values)))
    log = "".join(f"{text}\n" for _, text in explanation_text.paragraphs(found))
    return Run(True, {}, {"explain.json": json.dumps(explanation.document(found))}, log)


def repair(inputs, roots, approval=None) -> Run:
    """Plan, and give each node's work to the steps that run on nodes. `roots` has the folders to change."""
    found = api.check(inputs, approval)
    result, run = found.result, _shown(found, not found.report["refused"])
    if run.passed and result.planning:
        work = handover.work(result, result.planning, "", "", "", approval)
        terms = {key: work[key] for key in ("cured", "broken_before")} | {"run": time.time_ns() // 10**6}
        wanted = {
            roots[host]: {key: node[key] for key in ("edits", "static_pod_edits", "service", "restart", "plan")}
            for host, node in work["nodes"].items()
            if host in roots and (node["edits"] or node["static_pod_edits"] or node["unfinished"])
        }
        run.passed, log = _change(wanted, terms, takes_part=lambda found: found["files"] or found["unfinished"])
        run.log += log
    return run


def roll_back(roots, keep_edits=False, undo="all") -> Run:
    terms = {"undo": undo, "keep_edits": keep_edits}
    if undo == "last":
        found = (steps.run("inspect", {"root": str(root), "terms": _TERMS, "wanted": None}) for root in roots.values())
        terms["run"] = max((node["last_run"]["began"] for node in found if node["last_run"]), default=0)
    passed, log = _change(dict.fromkeys(roots.values()), terms, takes_part=lambda found: found["has_journal"])
    return Run(passed, {}, {}, log)


def _change(wanted, terms, takes_part):
    """As roles/apply does with folders: none is written unless all pass the inspection."""

    def take(step, root):
        assert root.resolve() != root.resolve().parent, "a test must never change this machine"
        request = {"root": str(root), "terms": _TERMS | terms, "wanted": wanted[root]}
        return steps.run(step, json.loads(json.dumps(request)))

    outcomes = [take("inspect", root) for root in wanted]
    if not any("stopped" in found for found in outcomes):
        outcomes += [take("write", root) for root, found in zip(wanted, outcomes, strict=True) if takes_part(found)]
    return not any("stopped" in outcome for outcome in outcomes), json.dumps(outcomes)


def _shown(found, passed):
    content, planning = json.loads(json.dumps(found.report | {"time": "2000-01-01T00:00:00Z"})), found.result.planning
    log = "".join(f"{text}\n" for _, text in terminal.paragraphs(content, "out"))
    if not planning:
        return Run(passed, content, {}, log)
    return Run(passed, content, found.files, log, dict(planning.draft.plan.corefiles))


def exported(inputs):
    """The variables that the plan gives to Kubespray: those for all hosts, and each host's own."""
    plan = api.check(inputs).result.planning.draft.plan

    def marked(settings):
        values = {name: one.value for name, one in settings.items()}
        return values | {EXPORTED + name: one.added for name, one in settings.items()}

    return marked(plan.settings), {host: marked(own) for host, own in plan.host_settings.items()}


def node_file(root, path):
    return Root(str(root)).read_text(path)


def destination(text, name):
    """Where a Corefile sends a name: the targets of a forward, "cluster" or "none"."""
    server = DnsServer("coredns", "", text, "", (), Workload("", "DNS", ""))
    way = max(Process(server).outcomes(name), key=lambda outcome: bool(outcome.attempts))
    if not way.forwards:
        return "cluster" if way.plugin == "kubernetes" else "none"
    return list(way.forwards[0].directive.args[1:])
