"""The resolv.conf that we predict for a pod is the one that the real kubelet gives it."""

import itertools

import pytest

from plugins.module_utils.formats.resolv_conf import ResolvConf, parse
from plugins.plugin_utils.model.pod_dns import POLICIES, pod_resolv_conf
from tests.cluster.deployment import Deployment, client_pod, eventually
from tests.lab import kubelet
from tests.lab.cluster import CLUSTER_DNS

NODE_FILE = "/etc/pods-resolv.conf"
SERVER = "nameserver 198.18.0.1\n"
LONG = ".".join(["x" * 60] * 4)

FILES = {
    "ordinary": f"{SERVER}search lab.test\noptions edns0 trust-ad\n",
    "stubs-and-junk": "nameserver 127.0.0.53\nnameserver fe80::1%3\nnameserver not-an-address\n",
    "many-and-repeated": f"{SERVER}{SERVER}nameserver 198.18.0.2\nnameserver 198.18.0.3\n"
    "search a.test a.test cluster.local\n",
    "last-line-wins": "domain d.test\nsearch a.test\nsearch b.test. . C.test\n"
    f"options ndots:2 rotate\noptions ndots:3\n{SERVER}",
    "root-search": f"{SERVER}search .\n",
    "comments": "# nameserver 198.18.0.9\n; search no.test\n  nameserver\t198.18.0.1 # why\nsearch a.test # b.test\n",
    "crlf-bom-and-case": "\ufeffnameserver 198.18.0.7\r\nNameserver 198.18.0.8\r\n"
    "nameserver 198.18.0.1\r\nsearch a.test\r",
    "many-domains": f"{SERVER}search {' '.join(f'd{n}.test' for n in range(40))}\n",
    "long-domains": f"{SERVER}search {LONG}.{'y' * 20} {' '.join(f'd{n}.{LONG}' for n in range(10))}\n",
    "no-server": "search lab.test\n",
}
DNS_CONFIG = {
    "nameservers": ["198.18.0.1", "198.18.0.5"],
    "searches": ["lab.test", "extra.test"],
    "options": [{"name": "ndots", "value": "1"}, {"name": "rotate"}],
}
SAME_CONFIG = ResolvConf(("198.18.0.1", "198.18.0.5"), ("lab.test", "extra.test"), ("ndots:1", "rotate"))
KINDS_OF_POD = [
    (policy, host_network, configured)
    for policy, host_network, configured in itertools.product(POLICIES, (False, True), (False, True))
    if configured or policy != "None"
]


@pytest.fixture(scope="module")
def cluster():
    with Deployment.in_new_lab() as cluster:
        cluster.add_nodes(cp="resolved", worker="resolved")
        cluster.install()
        use_file(cluster, NODE_FILE)
        yield cluster


def use_file(cluster, path):
    worker = cluster.nodes[1]
    worker.write(NODE_FILE, SERVER)
    worker.run("sed", "-i", f's,^resolvConf:.*,resolvConf: "{path}",', kubelet.CONFIG)
    worker.run("systemctl", "restart", "kubelet")


def start_pods(cluster, prefix):
    pods = {f"{prefix}-{number}": kind for number, kind in enumerate(KINDS_OF_POD)}
    cluster.apply(
        *(
            client_pod(
                name, cluster.nodes[1], dnsPolicy=policy, hostNetwork=host, dnsConfig=DNS_CONFIG if own else None
            )
            for name, (policy, host, own) in pods.items()
        )
    )
    return pods


def words_after(keyword, text):
    return [word for line in text.split("\n") if line.startswith(f"{keyword} ") for word in line.split(" ")[1:]]


def content_of(text):
    return words_after("nameserver", text), words_after("search", text), sorted(words_after("options", text))


def differences(cluster, prefix, node_file):
    """The real and the predicted file, for each kind of pod where they differ."""
    real, predicted = {}, {}
    pods = start_pods(cluster, prefix)
    for name, kind in pods.items():
        text = eventually(lambda name=name: cluster.execute(name, "sh", "-c", "cat /etc/resolv.conf; echo"), name)
        real[kind] = content_of(text)
        policy, host_network, configured = kind
        ours = pod_resolv_conf(
            node_file,
            policy,
            host_network=host_network,
            dns_config=SAME_CONFIG if configured else None,
            cluster_dns=[CLUSTER_DNS],
            namespace="kube-system",
        )
        predicted[kind] = list(ours.nameservers), list(ours.search), sorted(ours.options)
    cluster.kubectl("delete", "pods", *pods, "--wait=false")
    return {kind: (real[kind], predicted[kind]) for kind in real if real[kind] != predicted[kind]}


@pytest.mark.parametrize("name", FILES)
def test_each_kind_of_pod(cluster, name):
    cluster.nodes[1].write(NODE_FILE, FILES[name])
    assert differences(cluster, name, parse(FILES[name])) == {}


def test_where_the_kubelet_gives_a_pod_nothing_this_containerd_copies_the_hosts_file(cluster):
    """Releases from 1.6.34 and 1.7.20 on leave it empty, as we predict."""
    cluster.nodes[1].write(NODE_FILE, "")
    hosts_file = content_of(cluster.nodes[1].read("/etc/resolv.conf"))
    on_node_dns = [("Default", False, False), ("Default", True, False), ("ClusterFirst", True, False)]
    assert differences(cluster, "empty", parse("")) == dict.fromkeys(on_node_dns, (hosts_file, ([], [], [])))


def test_no_pod_starts_on_a_file_that_we_call_unparsable(cluster):
    text = f"{SERVER}nameserver\n"
    assert parse(text).error
    cluster.nodes[1].write(NODE_FILE, text)
    pods = start_pods(cluster, "unparsable")

    def refused():
        events = cluster.get("events")["items"]
        return {event["involvedObject"]["name"] for event in events if "nameserver list is empty" in event["message"]}

    eventually(lambda: refused() >= set(pods), "the kubelet to refuse every pod")
    assert {pod["status"]["phase"] for pod in cluster.get("pods", *pods)["items"]} == {"Pending"}
    cluster.kubectl("delete", "pods", *pods)


def test_a_kubelet_with_no_file(cluster):
    use_file(cluster, "")
    assert differences(cluster, "none", None) == {}
