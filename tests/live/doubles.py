"""Test doubles for the kubelets, the scheduler and kube-proxy. The CoreDNS that they start is real.

systemctl.sh stands in for the service manager.
"""

import contextlib
import datetime
import itertools
import json
import random
import shutil
import signal
import socket
import threading
import time
import traceback
from dataclasses import dataclass
from pathlib import Path

from plugins.module_utils.kube.client import ApiDown, ApiError
from plugins.module_utils.kube.objects import dig, ref
from plugins.module_utils.repair.cluster.outdated_pods import is_ready
from tests.lab.process import Daemon, Place
from tests.lab.tools import tool
from tests.live.control_plane import TOKENS

CLUSTER_DNS = "10.96.0.10"
API_SERVER_MANIFEST = "/etc/kubernetes/manifests/kube-apiserver.yaml"
SANDBOX_TASKS = "/run/containerd/io.containerd.runtime.v2.task/k8s.io"


def on(host, path):
    """A host's file, for this process. No link on the way may be absolute."""
    return Path(f"/proc/{host.pid}/root{path}")


def now():
    return datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


@dataclass
class Sandbox:
    host: Place
    place: Place | None = None  # None for a pod without a process
    daemon: Daemon | None = None
    crashes: int = 0
    previous_log: str = ""
    ending: bool = False
    reported: dict | None = None


class Doubles:
    """A pod is hollow, and ready at once, unless it is CoreDNS and `real_coredns` is set."""

    def __init__(self, lab, plane, hosts):
        self.lab, self.plane, self.hosts = lab, plane, {host.name: host for host in hosts}
        self.lock = threading.RLock()
        self.errors = []
        self.endpoints = []
        self._sandboxes, self._heard, self._spare = {}, {}, []
        self._numbers = itertools.count()
        self._done = threading.Event()
        self.manifest = None
        self.reset()
        lab.add_hub_address(CLUSTER_DNS)
        self._service = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._service.bind((CLUSTER_DNS, 53))
        self._service.settimeout(0.5)
        self._threads = [threading.Thread(target=job, daemon=True) for job in (self._run, self._proxy)]
        for thread in self._threads:
            thread.start()

    def reset(self):
        self.real_coredns = False
        self.schedulable = list(self.hosts)
        self.one_pod_per_node = False
        self.crashes = lambda pod: False  # for hollow pods
        self.unprobed = lambda pod: False  # it runs, but its restarted kubelet calls it unready
        self.api_server_starts = lambda manifest: True
        self.deaf = set()  # the nodes whose kubelet runs, but does not reach the API server
        self.proxy_backoff = 0  # seconds after an outage of the API server in which the endpoints stay as they were
        self._blind_until = 0
        self.on_tick = lambda: None
        self.fewest_ready = 10**6  # CoreDNS pods in the Service

    def previous_log(self):
        """Of a pod that has crashed."""
        return next(one.previous_log for one in list(self._sandboxes.values()) if one.crashes)

    def close(self):
        self._done.set()
        for thread in self._threads:
            thread.join()
        self._service.close()

    def _run(self):
        while not self._done.wait(0.1):
            try:
                with self.lock:
                    self._run_static_pod()
                    self._send_heartbeats()
                    self._run_pods()
                    self.on_tick()
            except ApiDown:
                self._blind_until = time.monotonic() + self.proxy_backoff
            except (ApiError, FileNotFoundError, ProcessLookupError):
                continue  # a host is down, or an object has just gone
            except Exception:
                self.errors.append(traceback.format_exc())

    def _run_static_pod(self):
        manifest = on(self.plane.host, API_SERVER_MANIFEST).read_text()
        if self.manifest not in (None, manifest):
            self.plane.api_server.stop()
            if self.api_server_starts(manifest):
                self.plane.start_api_server()
        self.manifest = manifest

    def _send_heartbeats(self):
        for name, host in self.hosts.items():
            if host.running and name not in self.deaf:
                invocation = on(host, "/run/double/invocation").read_text()
                if self._heard.get(name) != invocation:
                    lease = ref("coordination.k8s.io/v1", "Lease", "kube-node-lease", name)
                    self.plane.edit(lease, {"spec": {"renewTime": now()}}, "kubelet")
                    self._heard[name] = invocation

    def _run_pods(self):
        pods = list(self.plane.client.each(ref("v1", "Pod")))
        live = [pod for pod in pods if not pod["metadata"].get("deletionTimestamp")]
        serving = [pod for pod in live if is_ready(pod) and dig(pod, "metadata", "labels", "k8s-app") == "kube-dns"]
        if time.monotonic() >= self._blind_until:
            self.endpoints = [pod["status"]["podIP"] for pod in serving]
        self.fewest_ready = min(self.fewest_ready, len(serving))
        for uid in set(self._sandboxes) - {pod["metadata"]["uid"] for pod in pods}:
            self._remove(uid)
        for pod in pods:
            target = ref("v1", "Pod", pod["metadata"]["namespace"], pod["metadata"]["name"])
            if pod not in live:
                self._end(pod, target)
            elif not pod["spec"].get("nodeName"):
                self._schedule(pod, target, live)
            elif self.hosts[pod["spec"]["nodeName"]].running:
                self._report(pod, target, self._sandboxes.get(pod["metadata"]["uid"]) or self._create(pod))

    def _schedule(self, pod, target, others):
        terms = dig(pod, "spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
        taken = [
            other["spec"].get("nodeName")
            for other in others
            if other["spec"]["containers"] == pod["spec"]["containers"]
        ]
        free = [
            name
            for name in self.schedulable
            if self.hosts[name].running and not (self.one_pod_per_node and name in taken)
        ]
        names = terms["nodeSelectorTerms"][0]["matchFields"][0]["values"] if terms else free
        if names:
            pod["spec"]["nodeName"] = min(names, key=taken.count)
            binding = {"metadata": {"name": target["name"]}, "target": {"name": pod["spec"]["nodeName"]}}
            self.plane.post(target, "/binding", binding)
        elif not dig(pod, "status", "conditions"):
            refusal = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
            self.plane.edit(target, {"status": {"conditions": [refusal]}}, "kube-scheduler", "/status")

    def _create(self, pod):
        """The pod's resolv.conf is copied now, once, from the file that its node's kubelet started with."""
        host, name, uid = self.hosts[pod["spec"]["nodeName"]], pod["metadata"]["name"], pod["metadata"]["uid"]
        text = on(host, on(host, "/run/double/resolv_conf").read_text().strip()).read_text()
        copy = f"/run/containerd/sandboxes/{uid[:8]}/resolv.conf"
        annotations = {"io.kubernetes.cri.sandbox-name": name, "io.kubernetes.cri.sandbox-uid": uid}
        spec = json.dumps({"mounts": [{"source": copy}], "annotations": annotations})
        for path, content in {copy: text, f"{SANDBOX_TASKS}/{uid}/config.json": spec}.items():
            on(host, path).parent.mkdir(parents=True, exist_ok=True)
            on(host, path).write_text(content)
        sandbox = Sandbox(host)
        if self.real_coredns and name.startswith("coredns"):
            sandbox.place = self._spare.pop(0) if self._spare else self._new_place()
            (self.lab.dir / f"{sandbox.place.name}-resolv.conf").write_text(text)
        self._sandboxes[uid] = sandbox
        return sandbox

    def _new_place(self):
        place = self.lab.namespace(f"pod{next(self._numbers)}")
        account = on(place, "/run/secrets/kubernetes.io/serviceaccount")
        account.mkdir(parents=True)
        (account / "token").write_text(TOKENS["coredns"])
        (account / "ca.crt").write_bytes(self.plane.authority)
        return place

    def _report(self, pod, target, sandbox):
        if sandbox.place:
            ready = self._keep_running(sandbox)
        else:
            ready = not self.crashes(pod)
            sandbox.crashes = 0 if ready else min(sandbox.crashes + 1, 3)
        state = {"waiting": {"reason": "CrashLoopBackOff"}} if sandbox.crashes and not ready else {"running": {}}
        ready = ready and not self.unprobed(pod)
        container = {"name": pod["spec"]["containers"][0]["name"], "ready": ready, "restartCount": sandbox.crashes}
        address = sandbox.place.address if sandbox.place else "198.18.0.99"
        status = {
            "phase": "Running",
            "podIP": address,
            "podIPs": [{"ip": address}],
            "conditions": [{"type": "Ready", "status": str(ready)}],
            "containerStatuses": [{**container, "state": state, "image": "", "imageID": ""}],
        }
        if status != sandbox.reported:
            self.plane.edit(target, {"status": status}, "kubelet", "/status")
            sandbox.reported = status

    def _keep_running(self, sandbox):
        """Whether CoreDNS is ready. After its third crash it stays in the back-off."""
        if sandbox.daemon and not sandbox.daemon.running:
            sandbox.previous_log = sandbox.daemon.log
            sandbox.daemon, sandbox.crashes = None, sandbox.crashes + 1
        if not sandbox.daemon and sandbox.crashes < 3:
            corefile = self.plane.client.get(ref("v1", "ConfigMap", "kube-system", "coredns"))["data"]["Corefile"]
            on(sandbox.place, "/run/Corefile").write_text(corefile)
            api = {"KUBERNETES_SERVICE_HOST": self.plane.host.address, "KUBERNETES_SERVICE_PORT": "6443"}
            sandbox.daemon = sandbox.place.spawn(tool("coredns"), "-conf", "/run/Corefile", env=api)
        log = sandbox.daemon.log if sandbox.daemon else ""
        return "CoreDNS-" in log and "FATAL" not in log

    def _end(self, pod, target):
        sandbox = self._sandboxes.get(pod["metadata"]["uid"])
        if sandbox and sandbox.daemon and sandbox.daemon.running:
            if not sandbox.ending:
                sandbox.daemon.send_signal(signal.SIGTERM)
            sandbox.ending = True
        else:
            self._remove(pod["metadata"]["uid"])
            self.plane.end_pod(target)

    def _remove(self, uid):
        sandbox = self._sandboxes.pop(uid, None)
        if sandbox:
            shutil.rmtree(on(sandbox.host, f"{SANDBOX_TASKS}/{uid}"), ignore_errors=True)
            if sandbox.daemon:
                sandbox.daemon.stop()
            self._spare += [sandbox.place] if sandbox.place else []

    def _proxy(self):
        while not self._done.is_set():
            with contextlib.suppress(TimeoutError):
                threading.Thread(target=self._relay, args=self._service.recvfrom(4096), daemon=True).start()

    def _relay(self, query, client):
        with contextlib.suppress(OSError, IndexError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as pod:
            pod.settimeout(3)
            pod.connect((random.choice(self.endpoints), 53))
            pod.send(query)
            self._service.sendto(pod.recv(4096), client)
