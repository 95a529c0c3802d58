"""Real CoreDNS on the Corefiles that Kubespray applied, each with a new copy of a node's kubelet file, as in a pod.

CoreDNS also plays the node cache, which is built from it. No API server answers, so only outside names resolve.
"""

import contextlib
import re
from collections.abc import Iterator

from tests.kubespray.site import Site, kubelet_file
from tests.lab.hosts import Host
from tests.lab.process import Daemon, Place, wait_for
from tests.lab.tools import tool

CLUSTER_DNS = "10.233.0.3"
NODE_CACHE = "169.254.25.10"
ANSWER = "198.18.0.80"
RECORDS = [f"*.outside.test. A {ANSWER}"]
QUERIES = 40  # `forward` picks at random, so one bad server in three escapes notice once in ten million runs

_ACCOUNT = "/run/secrets/kubernetes.io/serviceaccount"
_POD = f"""
mount -t tmpfs pod /mnt
printf %s "$1" >/mnt/resolv.conf
printf %s "$2" >/mnt/Corefile
mount --bind /mnt/resolv.conf /etc/resolv.conf
mkdir -p {_ACCOUNT}
echo stand-in >{_ACCOUNT}/token
exec "$3" -conf /mnt/Corefile
"""
_NO_API = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": "1"}
_GET = "import sys, urllib.request as r; print(r.build_opener(r.ProxyHandler({})).open(sys.argv[1]).read().decode())"


def verdict(site: Site, host: Host, node_cache: bool = True) -> str:
    """ "resolves", "loops", "no file" or what else went wrong, with the DNS pods on this host."""
    if not host.exists(kubelet_file(host)):
        return "no file"
    with _servers(site, host, node_cache) as servers:
        answers = []
        for index, (place, address, metrics, _) in enumerate(servers):
            for number in range(QUERIES):
                answers.append(_ask(host, address, f"q{number}.s{index}.{host.name}.outside.test"))
                if answers[-1] != ANSWER:
                    break
            if any("plugin/loop: Loop" in daemon.log for *_, daemon in servers):
                return "loops"
            if _received(place, metrics) > len(answers):
                return "loops"
        return "resolves" if set(answers) == {ANSWER} else f"answers {set(answers)}: {[s[-1].log[-500:] for s in servers]}"


@contextlib.contextmanager
def _servers(site: Site, host: Host, node_cache: bool) -> Iterator[list[tuple[Place, str, int, Daemon]]]:
    lab, resolv_conf = site.lab, host.read(kubelet_file(host))
    pod = lab.namespace(f"pod{len(lab.places)}")
    lab.ip(pod, f"address add {CLUSTER_DNS}/32 dev lo", f"route add {NODE_CACHE}/32 via {host.address}")
    lab.ip(host, f"route replace {CLUSTER_DNS}/32 via {pod.address}", f"address replace {NODE_CACHE}/32 dev lo")
    with contextlib.ExitStack() as stack:
        stack.callback(pod.stop)
        wanted = [(host, NODE_CACHE, 9253, "nodelocaldns")] * node_cache + [(pod, CLUSTER_DNS, 9153, "coredns")]
        servers = []
        for place, address, metrics, name in wanted:
            command = ("unshare", "--mount", "sh", "-ec", _POD, "sh", resolv_conf, site.corefile(name), tool("coredns"))
            servers.append((place, address, metrics, stack.enter_context(place.spawn(*command, env=_NO_API))))
        wait_for(lambda: all("CoreDNS-" in s[-1].log or not s[-1].running for s in servers), "the DNS pods")
        yield servers


def _ask(host: Host, address: str, name: str) -> str:
    return host.run(tool("dig"), f"@{address}", "+short", "+tries=1", "+time=5", name, check=False).stdout.strip()


def _received(place: Place, port: int) -> int:
    """A server that has had more queries than were sent has had its own back."""
    text = place.run("python3", "-c", _GET, f"http://127.0.0.1:{port}/metrics").stdout
    return round(sum(map(float, re.findall(r'^coredns_dns_requests_total\{.*type="A".*\} (\S+)', text, re.MULTILINE))))
