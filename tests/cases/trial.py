"""Take a case through its runs: its outcome, its questions and its steps."""

import json
import re
import subprocess

from plugins.plugin_utils.known_variables import RUN_WIDE
from tests.cases import expectations as expect
from tests.cases import product
from tests.cases.fleet import VERBOSE

_RUN_KEYS = {"play", "args", "passes", "keeps", "says", "honest"} | expect.REPORT_KEYS
_CASE_KEYS = {"story", "from", "ansible", "hosts", "vars", "group_vars", "groups", "args", "manifests", "live", "files"}
_CASE_KEYS |= {"outcome", "explain", "steps", "left_out"}
_CRASH = re.compile(
    r"noloop\.dns crashed|Traceback \(most recent call last\)|MODULE FAILURE|Module result deserialization failed"
    r"|Unexpected (failure|Exception)|Error while evaluating conditional|Finalization of task args"
)


def no_crash(run):
    """A run may pass, or stop on a failed task (2) or an unreachable host (4). A crash looks like a refusal."""
    crash = _CRASH.search(run.log)
    assert not crash, f"the run crashed: {run.log[crash.start() :][:3000]}"
    assert run.status in (0, 2, 4) and (not run.status or "PLAY RECAP" in run.log), (
        f"the run crashed: {run.log[-3000:]}"
    )


def needs_ansible(case):
    """Whether the case is about something that only a real playbook does."""

    def step_does(step):
        if "sh" in step:
            return re.search(r"\b(out|inventory)\b|\.log\b", step["sh"])
        if step["play"] == "rollback":
            return step.keys() & {"args", *expect.REPORT_KEYS}
        return step["play"] not in ("audit", "cluster") or step.keys() & {"args", "honest"}

    hosts, steps = case.get("hosts", {}), case.get("steps", [])
    folders = [*case.get("files", {}), *(folder for step in steps for folder in step.get("keeps", []))]
    return bool(
        case.keys() & {"ansible", "group_vars", "groups"}
        or ("args" in case and "left_out" not in case)
        or "ansible_host" in str(hosts)
        or any(host.get("vars", {}).keys() & RUN_WIDE for host in hosts.values())
        or not all(re.fullmatch(r"[\w.-]+", name) for name in hosts)
        or any(re.match(r"(out|inventory)\b", name) for name in folders)
        or any(name.startswith(("report", "inventory")) for name in case.get("outputs", {}))
        or any(map(step_does, steps))
    )


class Trial:
    def __init__(self, fleet, by_playbook):
        self.fleet, self.case, self.by_playbook = fleet, fleet.case, by_playbook

    def run(self):
        case = self.case
        known = _CASE_KEYS | (expect.OUTCOME_KEYS if "outcome" in case else set())
        assert case.keys() <= known, f"nothing would check {case.keys() - known}"
        assert case.keys() & {"outcome", "explain", "steps"}, "the case expects nothing"
        if "outcome" in case:
            self._audit_and_repair()
        for question in case.get("explain", []):
            self._ask(question)
        for step in case.get("steps", []):
            self._shell(step) if "sh" in step else self._take(step)

    def _play(self, playbook, *arguments):
        fleet = self.fleet
        run = fleet.launch(playbook, *VERBOSE, *arguments) if self.by_playbook else fleet.in_process(playbook)
        no_crash(run)
        expect.no_secret(run)
        return run

    def _plan(self, playbook):
        """A run that must write a report of its own."""
        path = self.fleet.folder / "out/report.json"
        earlier = path.exists() and path.stat().st_mtime_ns
        run = self._play(playbook)
        assert not self.by_playbook or (run.report and path.stat().st_mtime_ns != earlier), run.log[-3000:]
        return run

    def _audit_and_repair(self):
        case, fleet, before = self.case, self.fleet, self.fleet.contents()
        audit = self._plan("audit")
        expect.report(case, audit.report)
        outcome = expect.outcome(case, audit.report)
        assert audit.passed == (outcome == "unchanged"), audit.log[-3000:]
        assert fleet.contents() == before
        expect.outputs(case, audit)
        if not fleet.hosts:
            expect.plan(case, audit)
            return

        repair = self._plan("cluster")
        assert repair.passed == (outcome != "refused"), repair.log[-3000:]
        expect.changes(case, outcome, before, fleet.contents())
        if outcome == "refused":
            return
        installed = {name: host for name, host in fleet.hosts.items() if "dns_after_install" in host}
        for name, host in installed.items():
            fleet.lay_out(name, host | {"dns": host["dns_after_install"]})
        expect.nodes(fleet, repair)
        expect.outputs(case, repair)
        expect.corefile(case, outcome, repair)
        expect.plan(case, repair)

        settled, again = fleet.contents(), self._plan("cluster")
        assert again.passed, again.log[-3000:]
        assert fleet.contents() == settled
        assert again.outputs["Corefile"] == repair.outputs["Corefile"]
        assert expect.paths(again) == expect.paths(repair)

        named_before = "noloop-resolv.conf" in str(list(before.values()))  # then a rollback must not take it away
        if outcome == "fixed" and not (installed or named_before or case.keys() & {"explain", "steps"}):
            rollback = fleet.in_process("rollback")
            assert rollback.passed, rollback.log
            assert fleet.contents() == before

    def _ask(self, question):
        name, asker = question["name"], question.get("from", "pod")
        if self.by_playbook:
            run = self._play("explain", "-e", json.dumps({"noloop_name": name, "noloop_from": asker}))
        else:
            expect.no_secret(run := product.explain(self.fleet.inputs(), name, asker))
        assert "explain.json" in run.outputs, run.log[-3000:]
        expect.explanation(question, json.loads(run.outputs["explain.json"]))

    def _shell(self, step):
        assert step.keys() == {"sh"}
        self.fleet.write_inventory()
        command = ["sh", "-ec", step["sh"]]
        done = subprocess.run(command, cwd=self.fleet.folder, input="", capture_output=True, text=True, check=False)
        assert done.returncode == 0, f"{step['sh']}\n{done.stdout}{done.stderr}"

    def _take(self, step):
        assert step.keys() <= _RUN_KEYS, f"nothing would check {step.keys() - _RUN_KEYS}"
        kept = {folder: self.fleet.contents(folder) for folder in step.get("keeps", [])}
        run = self._play(step["play"], *step.get("args", []))
        assert "passes" not in step or run.passed == step["passes"], f"{step}\n{run.log[-3000:]}"
        assert {folder: self.fleet.contents(folder) for folder in kept} == kept, step
        expect.words(step.get("says", []), run.log)
        if step.keys() & expect.REPORT_KEYS:
            expect.report(step, run.report)
        if step.get("honest"):
            later = self._plan("audit").report["findings"]
            holding = {one["id"] for one in later if one["severity"] == "error" and "now" in one["moments"]}
            assert set(run.report["remaining"]) == holding
