"""What a plain `kubeadm upgrade` undoes.

It writes each static pod anew from the ClusterConfiguration, which has no field for hostAliases. It applies patches
only from the folder that this very command is given, and remembers none. Its own pods use the node's DNS, so a fix of
dnsPolicy needs no patch to last.
"""

from collections.abc import Iterator

from ....module_utils.dns.addresses import is_within
from ....module_utils.paths import KUBEADM_PATCHES
from ...model.cluster import Node, Workload
from ...model.findings import Finding
from ...model.messages import message
from ...planner.draft import Draft

PATCH_TARGETS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd")


def patch_path(node: Node, target: str) -> str:
    """kubeadm applies a target's patches in the order of their names, so this one comes after the node's others."""
    usual = f"{KUBEADM_PATCHES}/{target}-noloop+strategic.yaml"
    last = max([usual, *_patches(node, target)])
    return last if last.endswith("-noloop+strategic.yaml") else f"{_stem(last)}z-noloop+strategic.yaml"


def aliases_at_risk(draft: Draft) -> Iterator[Finding]:
    """Each host alias that a control plane pod can't do without, once the plan is applied."""
    pods = (pod for pod in draft.forecast.now.state.workloads if pod.static and pod.name in PATCH_TARGETS)
    for pod in pods:
        for node in draft.cluster.nodes.values():
            is_its_node = pod.host == node.name if pod.host else node.control_plane
            if is_its_node and (names := _only_by_alias(draft, node, pod)):
                summary = message("kubeadm.alias-at-risk", pod=pod.name, names=names)
                fix = message("kubeadm.alias-at-risk-fix", folder=KUBEADM_PATCHES, names=names)
                yield Finding(
                    "lost-at-next-run",
                    summary,
                    fix,
                    (node.name,),
                    "warning",
                    ("installed",),
                    subject=(pod.key, "hostAliases"),
                )


def _only_by_alias(draft: Draft, node: Node, pod: Workload) -> list[str]:
    """A pod on the host's network gets a copy of the node's /etc/hosts, which no upgrade touches."""
    is_fixed = pod.key in draft.plan.workloads or any("-noloop+" in path for path in _patches(node, pod.name))
    names = {need.host for need in pod.needs if pod.alias(need.host)}
    names -= {name for name in names if pod.alias(name) in node.snapshot["hosts"].get(name, ())}
    return sorted(name for name in names if is_fixed or is_within(name, draft.cluster.facts.domain))


def _patches(node: Node, target: str) -> list[str]:
    return [path for path in node.snapshot["digests"] if path.startswith(f"{KUBEADM_PATCHES}/{target}")]


def _stem(path: str) -> str:
    return path.rpartition(".")[0].partition("+")[0]
