"""The modules' steps without Ansible around them, which makes a run cheap enough to repeat for every write."""

import itertools
import json
import shutil
import subprocess

from tests.lab.ansible import NODE_PYTHON, REPOSITORY
from tests.live.control_plane import ADMIN_KUBECONFIG
from tests.live.doubles import on
from tests.live.world import HERE, machine_id

NODE_STEPS = ("inspect", "lock", "write", "restart", "close")
CLUSTER_STEPS = ("inspect", "lock", "record", "patch", "roll", "close")
_pids = itertools.count(1)


class Steps:
    """Each call is another run, which knows that the one before it is dead."""

    def __init__(self, host):
        self.host, self._last = host, []
        shutil.copytree(REPOSITORY / "plugins/module_utils", on(host, "/srv/steps/module_utils"), dirs_exist_ok=True)
        shutil.copy(HERE / "step_server.py", on(host, "/srv/steps"))
        command = host.command(NODE_PYTHON, "/srv/steps/step_server.py")
        self._server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.communicate(timeout=60)

    def on_node(self, wanted=None, steps=NODE_STEPS, written=None, **options):
        return self._take(steps, {"root": "", "wanted": wanted, "written": written or {}}, **options)

    def on_cluster(self, plan=None, steps=CLUSTER_STEPS, restarting=(), nodes=None, **options):
        wanted = {
            "roles": ["kubelet", "coredns", "occm"],
            "objects": plan.work["objects"] if plan else [],
            "dns_servers": plan.work["dns_servers"] if plan else [],
            "idle": [],
            "changed_nodes": [],
            "unchecked_nodes": plan.work["unchecked_nodes"] if plan else [],
            "names": [],
        }
        nodes = nodes or {self.host.name: [machine_id(self.host)]}
        request = {"kubeconfig": ADMIN_KUBECONFIG, "context": "", "wanted": wanted, "nodes": nodes, "writes": True}
        request["restarting"] = list(restarting)
        return self._take(steps, request, **options)

    def _take(self, steps, request, kill_at=0, stops=False, **terms):
        """The outcomes by step, with "stopped" if one stopped; None if the run was killed."""
        holder = {"controller": "test", "machine": "", "pid": next(_pids), "started": ""}
        defaults = {"holder": holder, "dead": self._last, "lock_seconds": 600, "timeout": 60, "settle": 0, "undo": ""}
        defaults |= {"reconnect": 0, "since_api_restart": None, "patch_owned": False, "run": 1000, "reroutes": []}
        terms = {**defaults, "keep_edits": False, "cured": ["a loop"], "broken_before": False, **terms}
        self._last = [*self._last[-3:], holder]
        request = {**request, "terms": terms, "finished": True, "verified": True, "releases": True}
        print(json.dumps({"steps": steps, "request": request, "kill_at": kill_at}), file=self._server.stdin, flush=True)
        outcomes = json.loads(self._server.stdout.readline())
        if outcomes is None:
            return None
        assert outcomes != "crashed"
        assert ("stopped" in outcomes[-1]) == stops, outcomes[-1]
        return {**dict(zip(steps, outcomes, strict=False)), "stopped": outcomes[-1].get("stopped")}
