"""A cluster of three light hosts, which each test gets back in the same state."""

import contextlib
import hashlib
import json
import os
import signal
import threading
from pathlib import Path

from plugins.module_utils.dns.client import ask_all
from plugins.module_utils.kube.objects import LOCK, dig, ref
from plugins.module_utils.repair.cluster.outdated_pods import is_ready
from tests.lab.ansible import NODE_PYTHON, REPOSITORY, VENV, Ansible
from tests.lab.network import HUB_ADDRESS
from tests.lab.process import children, wait_for
from tests.lab.tools import tool
from tests.live import objects
from tests.live.control_plane import ADMIN_KUBECONFIG, ControlPlane
from tests.live.doubles import API_SERVER_MANIFEST, CLUSTER_DNS, Doubles, on

HERE = Path(__file__).parent
OUTSIDE_NAME = "keystone.lab.test"
INSIDE_NAME = "kubernetes.default.svc.cluster.local"
IGNORANT_UPSTREAM = "198.18.0.2"
FORMER_UPSTREAM = "198.18.0.3"
CONFIG = "/var/lib/kubelet/config.yaml"
WATCHED = (
    "/etc/kubernetes",
    "/etc/default/kubelet",
    "/etc/systemd/system/kubelet.service.d",
    "/var/lib/kubelet",
    "/var/lib/noloop-dns",
    "/run/noloop-dns.lock",
)
QUICK = {
    "noloop_settle_seconds": 0,
    "noloop_reconnect_seconds": 0,
    "noloop_timeout": 60,
    "noloop_verify_name": OUTSIDE_NAME,
}

_UNIT = """\
[Service]
Environment="KUBELET_CONFIG_ARGS=--kubeconfig=/etc/kubernetes/kubelet.conf --config=/var/lib/kubelet/config.yaml"
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
EnvironmentFile=-/etc/default/kubelet
ExecStart=
ExecStart=/usr/bin/kubelet $KUBELET_CONFIG_ARGS $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
"""
_MANIFEST = """\
apiVersion: v1
kind: Pod
metadata:
  name: kube-apiserver
  namespace: kube-system
spec:
  containers:
  - command:
    - kube-apiserver
    - --etcd-servers=https://{etcd}:2379
    - --service-cluster-ip-range=10.96.0.0/12
    image: kube-apiserver:v1.34.3
    name: kube-apiserver
  dnsPolicy: {dns_policy}
  hostNetwork: true
"""
_OBJECT_KINDS = (
    ("apps/v1", "Deployment"),
    ("apps/v1", "DaemonSet"),
    ("apps/v1", "ReplicaSet"),
    ("v1", "ConfigMap"),
    ("v1", "Secret"),
)


def manifest(dns_policy="Default", etcd="127.0.0.1"):
    return _MANIFEST.format(dns_policy=dns_policy, etcd=etcd)


def machine_id(host):
    return hashlib.sha256(host.name.encode()).hexdigest()[:32]


def reset_node(host):
    """A kubeadm node whose kubelet runs, and hands out /etc/resolv.conf."""
    host.sh(f"rm -rf {' '.join(WATCHED)} /run/double/breaks_on /run/double/hangs")
    host.seed(
        {
            "/etc/machine-id": machine_id(host) + "\n",
            "/etc/resolv.conf": f"nameserver {HUB_ADDRESS}\n",
            "/etc/kubernetes/kubelet.conf": "",
            "/usr/lib/systemd/system/kubelet.service": "[Service]\nExecStart=/usr/bin/kubelet\n",
            "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf": _UNIT,
            "/var/lib/kubelet/kubeadm-flags.env": f'KUBELET_KUBEADM_ARGS="--node-ip={host.address}"\n',
            CONFIG: objects.KUBELET_CONFIG,
            "/run/double/state": "active\n",
            "/run/double/invocation": "1\n",
            "/run/double/resolv_conf": "/etc/resolv.conf\n",
            "/run/double/log": "",
        }
    )
    host.write("/usr/local/bin/systemctl", (HERE / "systemctl.sh").read_text(), 0o755)


def files_of(host):
    """Owner, mode and content of all that a run may touch."""
    found = {}
    for top in (on(host, path) for path in WATCHED):
        for path in [top, *top.rglob("*")] if top.exists() else []:
            status = path.stat()
            name = "/" + str(path.relative_to(on(host, "/")))
            found[name] = (status.st_uid, status.st_gid, status.st_mode, path.is_file() and path.read_bytes())
    return found


def kill_with_forks(run):
    """As a power cut on the controller would. ssh's masters have left the family, and stay."""
    family = children(run.process.pid)
    for pid in family:
        family += children(pid)
    for pid in family:
        os.kill(pid, signal.SIGKILL)
    run.wait()


def restarts_of(host):
    """When its kubelet was restarted."""
    lines = [line.split() for line in on(host, "/run/double/log").read_text().splitlines()]
    return [float(time) for command, time in lines if command == "restart"]


class World:
    def __init__(self, lab):
        self.lab = lab
        lab.upstream([f"{OUTSIDE_NAME}. A 198.18.0.50", "etcd.lab.test. A 198.18.1.1"])
        lab.upstream([f"{OUTSIDE_NAME}. A 198.18.0.50"], FORMER_UPSTREAM)
        lab.upstream([], IGNORANT_UPSTREAM)
        self.hosts = self.cp, self.w1, self.w2 = lab.hosts(["cp", "w1", "w2"])
        for host in self.hosts:
            self._boot(host)
        self.plane = ControlPlane(lab, self.cp)
        self.doubles = Doubles(lab, self.plane, self.hosts)
        for item in [objects.dns_service(), *objects.read_only_role()]:
            self.plane.put(item)
        self.ansible = Ansible(lab, {"kube_control_plane": [self.cp], "kube_node": self.hosts}, QUICK)

    @property
    def client(self):
        return self.plane.client

    def _boot(self, host):
        self.lab.ip(host, f"route add {CLUSTER_DNS} dev eth0")
        host.run(
            "dnsmasq",
            "--conf-file=/dev/null",
            "--no-resolv",
            f"--server={HUB_ADDRESS}",
            "--listen-address=127.0.0.1",
            "--bind-interfaces",
        )
        reset_node(host)

    def reset(self):
        """Healthy nodes, and a cluster with no workload."""
        with self.doubles.lock:
            self.doubles.reset()
            for host in self.hosts:
                if not host.running:
                    host.start()
                    self._boot(host)
                reset_node(host)
            self.cp.seed({ADMIN_KUBECONFIG: self.plane.kubeconfig_text(), API_SERVER_MANIFEST: manifest()}, 0o600)
            self.doubles.manifest = None
            if not self.plane.api_server.running:
                self.plane.start_api_server()
            self.plane.wait_until_ready()
            for host in self.hosts:
                self.plane.put(objects.node(host, machine_id(host)))
                self.plane.put(objects.item(ref(LOCK["api_version"], "Lease", "kube-node-lease", host.name)))
        self.use_core(None)
        self.client.delete(LOCK)
        wait_for(self._is_swept, "the last test's objects to go")
        self.plane.put(
            objects.item(
                ref("v1", "ConfigMap", "kube-system", "kubelet-config"), data={"kubelet": objects.KUBELET_CONFIG}
            )
        )

    def use_core(self, which):
        """Play with the "oldest" ansible-core and Python 3.8 on the hosts, the "newest", or with None the usual."""
        self.ansible.venv = REPOSITORY / f".venv-{which}" if which else VENV
        inventory = json.loads(self.ansible.inventory.read_text())
        python = str(tool("python3.8")) if which == "oldest" else NODE_PYTHON
        inventory["all"]["vars"]["ansible_python_interpreter"] = python
        self.ansible.inventory.write_text(json.dumps(inventory))

    def _is_swept(self):
        left = [item for kind in (*_OBJECT_KINDS, ("v1", "Pod")) for item in self._own(kind)]
        for item in left:
            target = ref(item["apiVersion"], item["kind"], "kube-system", item["metadata"]["name"])
            with contextlib.suppress(Exception):  # it has gone meanwhile
                self.plane.end_pod(target)
        return not left

    def _own(self, kind):
        items = self.client.each(ref(*kind, "kube-system"))
        return [item for item in items if "apiserver" not in item["metadata"]["name"]]

    def install_dns(self, corefile=objects.COREFILE, real=True, replicas=2, ready=True, **container):
        self.doubles.real_coredns = real
        self.plane.put(objects.item(objects.COREDNS_MAP, data={"Corefile": corefile}))
        self.plane.put(objects.coredns(replicas, **container))
        self.wait_for_pods("kube-dns", replicas, ready)
        with self.doubles.lock:
            self.doubles.fewest_ready = replicas

    def wait_for_pods(self, app, count, ready=True):
        def is_there(pod):
            return (
                is_ready(pod)
                if ready
                else (dig(pod, "status", "containerStatuses") or [{}])[0].get("restartCount") == 3
            )

        wait_for(lambda: [is_there(pod) for pod in self.pods(app).values()] == [True] * count, f"{count} pods of {app}")
        if ready and app == "kube-dns":
            wait_for(lambda: len(self.doubles.endpoints) == count, "the Service's endpoints")

    def use_local_stubs(self):
        for host in self.hosts:
            host.write("/etc/resolv.conf", "nameserver 127.0.0.1\n")

    def pods(self, app="kube-dns"):
        pods = self.client.each(ref("v1", "Pod", "kube-system"), f"k8s-app={app}")
        return {pod["metadata"]["name"]: pod for pod in pods if not pod["metadata"].get("deletionTimestamp")}

    def objects(self):
        kinds = [kind for kind in (*_OBJECT_KINDS, (LOCK["api_version"], "Lease")) if kind[1] != "ReplicaSet"]
        return {
            f"{item['kind']} {item['metadata']['name']}": (item.get("data"), item.get("spec"))
            for kind in kinds
            for item in self._own(kind)
        }

    def files(self):
        return {host.name: files_of(host) for host in self.hosts if host.running}

    def state(self):
        return self.files(), self.objects()

    def restarts(self):
        return {host.name: len(restarts_of(host)) for host in self.hosts if host.running}

    def resolves(self, name=OUTSIDE_NAME, server=CLUSTER_DNS):
        return ask_all([server], [(name, "A")], timeout=5, attempts=1)[0]["status"] == "answer"

    @contextlib.contextmanager
    def no_query_lost(self, server=CLUSTER_DNS):
        answers, done = [], threading.Event()

        def ask():
            while not done.wait(0.05):
                answers.append(self.resolves(server=server))

        thread = threading.Thread(target=ask)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
        assert answers and all(answers), f"{answers.count(False)} of {len(answers)} queries were lost"

    def play(self, playbook, *arguments, passes=True, **variables):
        """One of the collection's playbooks, or a file."""
        name = playbook if isinstance(playbook, Path) else f"noloop.dns.{playbook}"
        run = self.ansible.playbook(name, *arguments, extra_vars=variables, check=False)
        assert (run.returncode == 0) == passes, run.output[-6000:]
        assert "SECRET-" not in run.output
        return run

    def start(self, playbook, **variables):
        """The same, in the background. It is a process group of its own, with its forks."""
        name = playbook if isinstance(playbook, Path) else f"noloop.dns.{playbook}"
        command = (self.ansible.venv / "bin/ansible-playbook", name, "--extra-vars", json.dumps(variables))
        return self.lab.hub.spawn(*command, env={**self.ansible.env, "PYTHONUNBUFFERED": "1"}, cwd=self.ansible.dir)

    def kill_at_the_canary(self, **variables):
        """Start a repair, and kill it while it waits for the first kubelet that it restarted."""
        self.w1.write("/run/double/hangs", "")
        run = self.start("cluster", **variables)
        wait_for(lambda: restarts_of(self.w1) or not run.running, "the canary's restart", 180)
        assert run.running, run.log
        kill_with_forks(run)
        self.w1.run("rm", "/run/double/hangs")

    def statuses(self):
        section = self.ansible.report()["apply"]
        statuses = {host: entry["status"] for host, entry in section["hosts"].items()}
        return {**statuses, **({"cluster": section["cluster"]["status"]} if section["cluster"] else {})}
