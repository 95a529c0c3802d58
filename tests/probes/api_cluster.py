"""The stage of the fault tests behind a real API server and its Job controllers. The kubelets are one double."""

import contextlib
import json
import sys
import threading
from pathlib import Path

import yaml

from plugins.module_utils.kube.client import ApiError
from plugins.module_utils.kube.objects import dig, ref
from plugins.plugin_utils.probes.remote.jobs import LABEL
from tests.differential.faults import cluster as c
from tests.lab.ansible import REPOSITORY
from tests.lab.pods import start_pod
from tests.live import objects
from tests.live.control_plane import ControlPlane
from tests.live.kubelet_pages import kubelet_pages

NAMESPACE = "noloop-dns-probes"
MISSING_IMAGE = "images.lab.test/none"
_AS_NOBODY = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--no-new-privs")


class ApiCluster:
    """Its methods work in threads that are on the lab's network."""

    def __init__(self, stage, folder: Path, cleanup: contextlib.ExitStack):
        self.stage, self.folder, self.cluster = stage, folder, c.Cluster(nodes=c.NODES[:2], client_nodes=c.NODES[:2])
        self.hosts = [stage.hosts[name] for name in self.cluster.nodes]
        self.plane = ControlPlane(stage.lab, stage.lab.host("api"), "job,ttl-after-finished,garbagecollector")
        self.files, self.seen, self._running, self._done = {}, [], {}, threading.Event()
        self._describe()
        self.auditor = self._account("audit-role.yaml")
        cleanup.enter_context(kubelet_pages(self, folder, self._log))
        kubelets = threading.Thread(target=self._run_pods)
        kubelets.start()
        cleanup.callback(kubelets.join)
        cleanup.callback(self._done.set)

    def reset(self):
        self.stage.start(self.cluster)
        self.files = dict.fromkeys(self.cluster.nodes, self.cluster.resolv_conf)
        self.seen.clear()

    def apply(self, name):
        for item in yaml.safe_load_all((REPOSITORY / "deploy" / name).read_text()):
            self.plane.put(item)

    def left_over(self):
        kinds = (ref("batch/v1", "Job"), ref("v1", "Pod"))
        return [item["metadata"]["name"] for kind in kinds for item in self.plane.client.each(kind, LABEL)]

    def kubectl_double(self) -> dict[str, str]:
        """The environment with it. Only `PATH`'s first folder is given."""
        program = self.folder / "kubectl"
        program.write_text(f"#!{sys.executable}\n{Path(__file__).with_name('port_forward.py').read_text()}")
        program.chmod(0o755)
        networks = {
            c.dns_pod(node).partition("/")[2]: f"/proc/{box.host.pid}/root/run/netns/{box.address}"
            for node, box in self.stage.dns_sandboxes.items()
        }
        return {"PATH": str(self.folder), "POD_NETWORKS": json.dumps(networks)}

    def _describe(self):
        service = objects.dns_service()
        service["spec"]["ports"] = [{"name": way.lower(), "port": 53, "protocol": way} for way in ("UDP", "TCP")]
        corefile = objects.item(objects.COREDNS_MAP, data={"Corefile": self.cluster.corefiles["coredns"]})
        for item in (service, corefile, objects.coredns(), *(objects.node(host, host.name) for host in self.hosts)):
            self.plane.put(item)
        counts = {"replicas": 2, "readyReplicas": 2, "observedGeneration": 1}
        self.plane.edit(objects.COREDNS, {"status": counts}, subresource="/status")
        template = objects.coredns()["spec"]["template"]
        for node in self.cluster.dns_nodes:
            target, address = ref("v1", "Pod", *c.dns_pod(node).split("/")), self.stage.dns_sandboxes[node].address
            self.plane.put(
                objects.item(target, metadata=template["metadata"], spec=template["spec"] | {"nodeName": node})
            )
            ready = [{"type": "Ready", "status": "True"}]
            status = {"phase": "Running", "podIP": address, "podIPs": [{"ip": address}], "conditions": ready}
            self.plane.edit(target, {"status": status}, subresource="/status")

    def _account(self, role) -> str:
        self.apply(role)
        account = ref("v1", "ServiceAccount", "kube-system", "noloop-dns-audit")
        token = self.plane.post(account, "/token", {"spec": {}})["status"]["token"]
        (self.folder / "auditor").write_text(self.plane.kubeconfig_text({"token": token}))
        return str(self.folder / "auditor")

    def _log(self, path):
        return self._running[path.split("/")[3]].log.removeprefix("started\n")

    def _run_pods(self):
        while not self._done.wait(0.2):
            for pod in self.plane.client.each(ref("v1", "Pod"), LABEL):
                with contextlib.suppress(ApiError):  # it has just gone
                    self._run_pod(pod, ref("v1", "Pod", pod["metadata"]["namespace"], pod["metadata"]["name"]))

    def _run_pod(self, pod, target):
        name, (container,) = target["name"], pod["spec"]["containers"]
        is_deleted, has_ended = "deletionTimestamp" in pod["metadata"], dig(pod, "status", "phase") != "Pending"
        if is_deleted and has_ended:
            self.plane.end_pod(target)
        elif is_deleted:
            self._report(target, "Failed", {"terminated": {"exitCode": 137}})
        elif container["image"] == MISSING_IMAGE:
            self._report(target, "Pending", {"waiting": {"reason": "ImagePullBackOff"}})
        elif name not in self._running:
            node, is_default = pod["spec"]["nodeName"], pod["spec"]["dnsPolicy"] == "Default"
            conf = self.files[node] if is_default else self.cluster.pod_resolv_conf(target["namespace"])
            words = (word.replace("$$", "$") for word in container["command"])
            sandbox = self.stage.sandboxes[c.client_pods(node)[0]]
            self._running[name] = start_pod(sandbox, f"{target['namespace']}/{name}", conf, *_AS_NOBODY, *words)
            self.seen.append(pod)
        elif not (has_ended or self._running[name].running):
            code = self._running[name].wait()
            self._report(target, "Failed" if code else "Succeeded", {"terminated": {"exitCode": code}})

    def _report(self, target, phase, state):
        container = {"name": "probe", "state": state, "ready": False, "restartCount": 0, "image": "", "imageID": ""}
        self.plane.edit(target, {"status": {"phase": phase, "containerStatuses": [container]}}, "kubelet", "/status")
