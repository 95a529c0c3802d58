"""Four light hosts on which one cluster after another runs, with real CoreDNS, and nftables for kube-proxy."""

import contextlib
import json
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from plugins.plugin_utils.model.inputs import HostInput, Inputs
from plugins.plugin_utils.model.variables import Variables
from plugins.plugin_utils.pipeline import probes_for
from plugins.plugin_utils.probes.orders import measure
from tests.differential.fake_api import FakeApi
from tests.differential.faults import cluster as c
from tests.lab.ansible import NODE_PYTHON, REPOSITORY
from tests.lab.inside import inside
from tests.lab.network import HUB_ADDRESS, Lab
from tests.lab.pods import POD_SUBNET, PodNetwork, Sandbox, forget_connections, on, set_rules, start_pod
from tests.lab.process import wait_for
from tests.lab.tools import LabError, tool

# The outside server behaves in another way on each port. A fault sends port 53 of one address there.
MANNERS = {"slow": 5301, "servfail": 5302, "refusing": 5303, "search-servfail": 5304, "leisurely": 5305}
_ZONE = f"""$TTL 5
. SOA ns.lab.test. admin.lab.test. 1 60 60 60 5
. NS ns.lab.test.
example.com. A 192.0.2.80
{c.EXPECTED}. A 192.0.2.81
"""
_OUTSIDE = f"""
. .:5301 .:5304 .:5305 {{\n bind BIND\n file zone\n}}
example.com:5301 {c.ZONE}:5301 {{\n bind BIND\n erratic {{\n delay 1 1300ms\n }}\n}}
example.com:5305 {c.ZONE}:5305 {{\n bind BIND\n erratic {{\n delay 1 150ms\n }}\n}}
.:5302 example.{c.SEARCH_DOMAIN}:5304 {{\n bind BIND\n template ANY ANY {{\n rcode SERVFAIL\n }}\n}}
.:5303 {{\n bind BIND\n template ANY ANY {{\n rcode REFUSED\n }}\n}}
"""
_ACCOUNT = "/run/secrets/kubernetes.io/serviceaccount"


class Stage:
    def __init__(self):
        self._coredns, self.pods, self._tables = tool("coredns"), {}, []
        with contextlib.ExitStack() as cleanup:
            self.lab = lab = cleanup.enter_context(Lab())
            with inside(lab.hub):
                self._api = FakeApi(HUB_ADDRESS, lab.dir / "account")
            cleanup.callback(self._api.close)
            self.hosts = {host.name: host for host in lab.hosts(c.NODES, shares=[REPOSITORY / "plugins"])}
            self.network = PodNetwork(lab, list(self.hosts.values()))
            self.dns_sandboxes = {name: self.network.sandbox(host) for name, host in self.hosts.items()}
            self.sandboxes = {
                key: self.network.sandbox(host) for name, host in self.hosts.items() for key in c.client_pods(name)
            }
            self._agents = {name: cleanup.enter_context(self._prepare(host)) for name, host in self.hosts.items()}
            self._start_outside()
            cleanup.callback(self.stop)
            self.close = cleanup.pop_all().close

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _prepare(self, host):
        shutil.copytree(self.lab.dir / "account", on(host, _ACCOUNT))
        on(host, "/run/node-cache").symlink_to(self._coredns)  # a process is named after the link
        self.lab.ip(host, f"address add {c.NODE_CACHE}/32 dev lo")
        program = Path(__file__).with_name("agent.py").read_text()
        command = host.command(NODE_PYTHON, "-c", program, cwd=REPOSITORY / "plugins")
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def _start_outside(self):
        addresses = (*c.UPSTREAMS, c.ZONE_SERVER, c.UNUSED_SERVER)
        for address in addresses:
            self.lab.add_hub_address(address)
        (self.lab.dir / "zone").write_text(_ZONE)
        (self.lab.dir / "Corefile").write_text(_OUTSIDE.replace("BIND", " ".join(addresses)))
        self.lab.hub.spawn(self._coredns, cwd=self.lab.dir).wait_for_log("CoreDNS-")
        set_rules(self.lab.hub, "site", {"input": f"ip saddr {POD_SUBNET} drop"})  # the site has no route to pods

    def start(self, cluster):
        self.stop()
        self.cluster = cluster
        for name in cluster.nodes:
            host = self.hosts[name]
            for path, text in cluster.node_files(host.address).items():
                on(host, path).parent.mkdir(parents=True, exist_ok=True)
                on(host, path).write_text(text)
            self.network.serve(host, self.endpoints)
            for key in c.client_pods(name) if name in cluster.client_nodes else ():
                conf = cluster.pod_resolv_conf(key.partition("/")[0])
                self.pods[key] = start_pod(self.sandboxes[key], key, conf, "sleep", "infinity")
            if name in cluster.dns_nodes:
                self.start_dns_pod(name, cluster.corefiles["coredns"])
            if cluster.has_cache:
                self._serve(Sandbox(host), self.cache_pod(name), "/run/node-cache", cluster.corefiles["node-local-dns"])
        self.wait_for_pods()

    @property
    def endpoints(self):
        return [self.dns_sandboxes[name].address for name in self.cluster.dns_nodes]

    @staticmethod
    def cache_pod(node):
        return f"kube-system/node-local-dns-{c.dns_pod(node)[-5:]}"

    def start_dns_pod(self, node, corefile):
        self._serve(self.dns_sandboxes[node], c.dns_pod(node), self._coredns, corefile)

    def _serve(self, sandbox, key, program, corefile):
        self.end_pods([key])
        path = f"/run/{key.partition('/')[2]}.conf"
        on(sandbox.host, path).write_text(corefile)
        env = {**self._api.environment, "GOMAXPROCS": "1"}
        self.pods[key] = start_pod(sandbox, key, self.cluster.resolv_conf, program, "-conf", path, env=env)

    def wait_for_pods(self):
        for key, pod in self.pods.items():
            line = "CoreDNS-" if key.startswith("kube-system/") else "started"
            wait_for(lambda pod=pod, line=line: line in pod.log or not pod.running, key, interval=0.03)
            if not pod.running:
                raise LabError(f"{key} did not start: {pod.log}")

    def rule(self, place, hook, rule, kind="filter"):
        """It lasts until the next cluster starts. One of kind `nat` comes before kube-proxy's."""
        self._tables.append((place, f"fault{len(self._tables)}"))
        set_rules(*self._tables[-1], {hook: rule}, kind, -150)

    def end_pods(self, keys):
        ending = [self.pods.pop(key) for key in keys if key in self.pods]
        for pod in ending:
            pod.send_signal(signal.SIGKILL)
            pod.process.send_signal(signal.SIGCONT)  # nsenter stops when its command does
        for pod in ending:
            pod.wait()
            pod.log_path.unlink()

    def stop(self):
        self.end_pods(list(self.pods))
        while self._tables:
            set_rules(*self._tables.pop(), {})
        for place in (self.lab.hub, *self.hosts.values()):
            forget_connections(place)

    def ask(self, node, request):
        agent = self._agents[node]
        print(json.dumps(request), file=agent.stdin, flush=True)
        return json.loads(agent.stdout.readline())

    def inputs(self, **values):
        """What the playbook would gather, before any probe."""
        variables = Variables({**self.cluster.variables, **values})
        hosts = [HostInput(name, self.ask(name, None), variables, name == "cp1") for name in self.cluster.nodes]
        return Inputs(hosts, variables, manifests=[("dns.yaml", self.cluster.manifests.encode())])

    def probed(self, inputs):
        def on_node(node, probes):
            return measure(probes, lambda orders: self.ask(node, orders))

        with ThreadPoolExecutor(len(c.NODES)) as pool:
            measured = [pool.submit(on_node, *entry) for entry in probes_for(inputs).items()]
        return replace(inputs, measurements=[found for future in measured for found in future.result()])
