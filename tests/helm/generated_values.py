"""Values for each chart, named as its newest version names them. They owe nothing to the table that they test."""

import random
from collections.abc import Iterator
from functools import reduce
from typing import Any

from plugins.plugin_utils.model.values import merged, nested

POLICY = ["ClusterFirstWithHostNet", "Default", "ClusterFirst", ""]
DNS_CONFIG = [{"nameservers": ["203.0.113.53"], "options": [{"name": "ndots", "value": "1"}]}]
ALIASES = [[{"ip": "192.0.2.9", "hostnames": ["nova.example"]}]]
TOLERATIONS = [[{"operator": "Exists"}], [{"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}]]
ENV = [[{"name": "HTTPS_PROXY", "value": "http://proxy.corp.example:3128"}]]
API_HOST = ["api.corp.example", "192.0.2.1"]
KEYSTONE = ["https://keystone.corp.example:5000/v3", "https://keystone.openstack.svc.cluster.local"]
NAME = ["ccm-cloud-controller-manager"]
CACHE_COREFILE = ".:53 {{\n  bind 169.254.20.25\n  forward . 203.0.113.53\n{}}}\n"


def servers(upstream: str, *more: dict[str, str]) -> list[dict[str, Any]]:
    plugins = [{"name": "kubernetes", "parameters": "cluster.local"}, {"name": "forward", "parameters": upstream}]
    return [{"zones": [{"zone": "."}], "port": 53, "plugins": [*plugins, *more]}]


PROBED = ({"name": "health", "configBlock": "lameduck 5s"}, {"name": "ready"})
CHOICES: dict[str, dict[str, list[Any]]] = {
    "openstack-cloud-controller-manager": {
        "dnsPolicy": POLICY,
        "hostAliases": ALIASES,
        "tolerations": TOLERATIONS,
        "extraEnv": ENV,
        "cloudConfig.global.auth-url": KEYSTONE,
        "cloudConfigContents": ["[Global]\nauth-url=https://identity.corp.example\n", ""],
        "secret.name": ["cloud"],
        "secret.create": [True, False],
        "secret.enabled": [True, False],
        "nameOverride": NAME,
    },
    "aws-cloud-controller-manager": {
        "dnsPolicy": POLICY,
        "hostNetworking": [True, False],
        "tolerations": TOLERATIONS,
        "env": ENV,
        "namespace": ["cloud"],
        "nameOverride": NAME,
    },
    "cloud-provider-azure": {"dnsPolicy": POLICY, "cloudNodeManager.enabled": [True]},
    "vsphere-cpi": {
        "daemonset.dnsPolicy": POLICY,
        "daemonset.hostAliases": ALIASES,
        "daemonset.tolerations": TOLERATIONS,
        "nameOverride": NAME,
    },
    "hcloud-cloud-controller-manager": {
        "dnsPolicy": POLICY,
        "dnsConfig": DNS_CONFIG,
        "networking.enabled": [True, False],
        "kind": ["Deployment", "DaemonSet"],
        "nameOverride": NAME,
    },
    "cilium": {"dnsPolicy": POLICY, "tolerations": TOLERATIONS, "k8sServiceHost": API_HOST},
    "tigera-operator": {
        "dnsPolicy": POLICY,
        "dnsConfig": DNS_CONFIG,
        "tolerations": TOLERATIONS,
        "kubernetesServiceEndpoint.host": API_HOST,
    },
    "flannel": {"dnsPolicy": POLICY, "flannel.tolerations": TOLERATIONS},
    "coredns": {
        "servers": [
            servers(". 127.0.0.1", *PROBED),
            servers(". 203.0.113.53"),
            servers(". 203.0.113.53", *PROBED),
            [*servers(". 203.0.113.53", *PROBED), {"zones": [{"zone": "a.example"}, {"zone": "b.example"}]}],
        ],
        "extraConfig": [{"import": {"parameters": "/etc/custom/*.server"}}],
        "extraVolumes": [[{"name": "custom", "configMap": {"name": "custom"}}]],
        "extraVolumeMounts": [[{"name": "custom", "mountPath": "/etc/custom"}]],
        "extraSecrets": [[{"name": "keys", "mountPath": "/etc/keys"}]],
        "extraContainers": [[{"name": "sidecar", "image": "sidecar:1"}]],
        "zoneFiles": [[{"filename": "lab.db", "domain": "lab.example", "contents": "a.lab.example. A 192.0.2.7\n"}]],
        "deployment.dnsPolicy": POLICY,
        "deployment.dnsConfig": DNS_CONFIG,
        "deployment.enabled": [True, True, True, False],
        "deployment.skipConfig": [False, True],
        "deployment.name": ["own-coredns"],
        "livenessProbe.enabled": [False, True],
        "readinessProbe.enabled": [False, True],
        "service.clusterIP": ["10.96.0.10"],
        "service.name": ["kube-dns"],
        "image.repository": ["registry.k8s.io/coredns/coredns"],
        "image.tag": ["1.11.1"],
        "tolerations": TOLERATIONS,
        "env": ENV,
        "fullnameOverride": ["cluster-coredns"],
    },
    "node-local-dns": {
        "config.dnsServer": ["10.96.0.10"],
        "config.localDns": ["169.254.20.10"],
        "config.dnsDomain": ["cluster.example"],
        "config.commProtocol": ["prefer_udp"],
        "config.healthPort": [8081],
        "config.cacheTTL": [10],
        "config.bindIp": [True],
        "config.enableLogging": [True],
        "config.noIPv6Lookups": [True],
        "config.prefetch.enabled": [True],
        "config.serveStale.enabled": [True],
        "config.upstreamServers": ["203.0.113.53"],
        "config.upstreamForwardConfig": [["max_fails 3"]],
        "config.extraServerBlocks": ["a.example:53 {\n  forward . 192.0.2.53\n}\n"],
        "config.setupIptables": [True, False],
        "config.customConfig": ["", CACHE_COREFILE.format(""), CACHE_COREFILE.format("  health :8081\n")],
        "image.tag": ["1.23.1"],
        "tolerations": TOLERATIONS,
        "fullnameOverride": ["nodelocaldns"],
    },
}


def generated(chart: str, seed: str, count: int) -> Iterator[dict[str, Any]]:
    """No values, then the first choice for each, then `count` mixtures."""
    choices, chance = CHOICES[chart], random.Random(seed)
    yield {}
    yield _values({path: values[0] for path, values in choices.items()})
    for _ in range(count):
        yield _values({path: chance.choice(values) for path, values in choices.items() if chance.random() < 0.6})


def _values(by_path: dict[str, Any]) -> dict[str, Any]:
    return reduce(merged, (nested(path.split("."), value) for path, value in by_path.items()), {})
