"""A generated cluster, and the files that describe it. They are the same with and without its fault."""

import json
import random
from dataclasses import dataclass
from string import Template

from tests.cases.fleet import LAYERS
from tests.lab.pods import CLUSTER_DNS

NODES = ("cp1", "w1", "w2", "w3")
UPSTREAMS, ZONE_SERVER, UNUSED_SERVER = ("198.18.0.53", "198.18.0.54"), "198.18.0.55", "198.18.0.56"
NODE_CACHE = "169.254.20.10"
SEARCH_DOMAIN, ZONE, EXPECTED = "corp.test", "partner.test", "db.corp.test"


@dataclass(frozen=True)
class Cluster:
    nodes: tuple[str, ...] = NODES[:3]
    dns_nodes: tuple[str, ...] = NODES[:2]  # each runs one CoreDNS pod
    client_nodes: tuple[str, ...] = NODES[:3]  # each runs two other pods
    upstreams: tuple[str, ...] = UPSTREAMS
    names_upstreams: bool = False  # in the Corefile, instead of /etc/resolv.conf
    has_zone: bool = False
    has_cache: bool = False
    has_search: bool = True
    expects: bool = False

    @property
    def nameserver(self):
        return NODE_CACHE if self.has_cache else CLUSTER_DNS

    @property
    def variables(self):
        return {"noloop_expect": [EXPECTED, {"name": EXPECTED, "from": "node/w1"}]} if self.expects else {}

    @property
    def resolv_conf(self):
        return (
            "".join(f"nameserver {address}\n" for address in self.upstreams)
            + f"search {SEARCH_DOMAIN}\n" * self.has_search
        )

    def pod_resolv_conf(self, namespace):
        search = f"{namespace}.svc.cluster.local svc.cluster.local cluster.local {SEARCH_DOMAIN * self.has_search}"
        return f"search {search}\nnameserver {self.nameserver}\noptions ndots:5\n"

    def node_files(self, address):
        values = {"ip": address, "cluster_domain": "cluster.local", "resolv_conf": "/etc/resolv.conf"}
        files = {path: Template(text).safe_substitute(values) for path, text in LAYERS["kubeadm"].items()}
        files = {path: text.replace(CLUSTER_DNS, self.nameserver) for path, text in files.items()}
        return files | {"/etc/resolv.conf": self.resolv_conf}

    @property
    def corefiles(self):
        """By the name of the ConfigMap."""
        default = " ".join(self.upstreams) if self.names_upstreams else "/etc/resolv.conf"
        zone = f"{ZONE} {{\n  BIND\n  forward . {ZONE_SERVER}\n}}\n" * self.has_zone
        kubernetes = "kubernetes cluster.local in-addr.arpa ip6.arpa {\n    fallthrough in-addr.arpa ip6.arpa\n  }"
        inside = f"cluster.local {{\n  BIND\n  cache 30\n  forward . {CLUSTER_DNS} {{\n    force_tcp\n  }}\n}}\n"
        coredns = f". {{\n  {kubernetes}\n  forward . {default}\n  cache 30\n}}\n{zone}"
        cache = f"{inside}. {{\n  BIND\n  cache 30\n  forward . {default}\n}}\n{zone}"
        caches = {"node-local-dns": cache.replace("BIND", f"bind {NODE_CACHE}")} if self.has_cache else {}
        return {"coredns": coredns.replace("  BIND\n", ""), **caches}

    @property
    def manifests(self):
        return "\n---\n".join(
            json.dumps(
                {
                    "apiVersion": "v1",
                    "kind": "ConfigMap",
                    "metadata": {"name": name, "namespace": "kube-system"},
                    "data": {"Corefile": corefile},
                }
            )
            for name, corefile in self.corefiles.items()
        )


def dns_pod(node):
    return f"kube-system/coredns-5d78c9869d-{'bcdf'[NODES.index(node)] * 5}"


def client_pods(node):
    return [f"default/web-7c5ddbdf54-{'bcdf'[NODES.index(node)] * 5}", f"shop/api-{NODES.index(node)}"]


def generate(chance: random.Random) -> Cluster:
    nodes = NODES[: chance.randint(2, len(NODES))]
    return Cluster(
        nodes=nodes,
        dns_nodes=tuple(sorted(chance.sample(nodes, chance.randint(1, min(3, len(nodes)))))),
        client_nodes=nodes[1:] if nodes[2:] and chance.random() < 0.3 else nodes,
        upstreams=UPSTREAMS[: chance.randint(1, 2)],
        names_upstreams=chance.random() < 0.4,
        has_zone=chance.random() < 0.4,
        has_cache=chance.random() < 0.25,
        has_search=chance.random() < 0.7,
        expects=chance.random() < 0.3,
    )
