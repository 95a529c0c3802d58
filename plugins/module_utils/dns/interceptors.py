"""The one table of what can block, redirect or answer a DNS query, beside the DNS servers and resolvers themselves.

Each that is present is either evaluated, or reported as `not-judged`. A kind with a `resource` is also listed in a
live cluster, so deploy/audit-role.yaml must allow that.
"""

from __future__ import annotations

import re
from typing import Any, Iterator, Mapping, NamedTuple

POLICY, REDIRECT, MESH, MUTATION, PATCH = "policy", "redirect", "mesh", "mutation", "patch"
PARTIAL = "PartialObject"  # the kind given to a manifest that holds only a part of an object


class Kind(NamedTuple):
    """A kind of Kubernetes object."""

    product: str
    effect: str
    groups: tuple[str, ...]  # a live cluster is asked for the first of them that it has
    kind: str
    resource: str = ""
    name: str = ""  # a pattern for the object's whole name
    sign: str = ""  # a pattern that its text must hold
    under: tuple[str, ...] = ()  # the keys, at any depth, under which the sign must stand
    traced: bool = False  # the trace evaluates it


class Daemon(NamedTuple):
    """A program on a node that answers queries, and whose rules are in no file that is read."""

    product: str
    networks: tuple[str, ...]  # only this program answers there
    process: str = ""
    run_files: tuple[str, ...] = ()
    shared_networks: tuple[str, ...] = ()  # others use these too, so they count only where it runs


_POD_DNS = r"dnsPolicy|dnsConfig|hostAliases|Corefile|resolv[-.]?[cC]onf|clusterDNS"
_DNS_OBJECT = rf"{_POD_DNS}|coredns|kube-dns|node-?local-?dns"
_PORT_53 = r"(?<![\w.])53(?![\w.])|kube-dns"
_ISTIO_CAPTURE = r"ISTIO_META_DNS_CAPTURE\W+(value\W+)?[Tt]rue"
_MESH_CHART = rf"{_ISTIO_CAPTURE}|'chart': '(ztunnel|kuma|kong-mesh)'|enableRedirection\W+[Tt]rue"
_PATCHES = ("postRenderers", "patches", "patchesStrategicMerge", "patchesJson6902", "kustomize", "images")
_CALICO = ("crd.projectcalico.org", "projectcalico.org")
_ADMIN, _ANTREA, _CILIUM = ("policy.networking.k8s.io",), ("crd.antrea.io",), ("cilium.io",)
_OVN, _KUBE_OVN, _GATEKEEPER = ("k8s.ovn.org",), ("kubeovn.io",), ("mutations.gatekeeper.sh",)
_KYVERNO_RULES = ("mutate", "generate")

KINDS = (
    Kind("Kubernetes", POLICY, ("networking.k8s.io",), "NetworkPolicy", "networkpolicies", traced=True),
    Kind("Kubernetes", POLICY, _ADMIN, "AdminNetworkPolicy", "adminnetworkpolicies"),
    Kind("Kubernetes", POLICY, _ADMIN, "BaselineAdminNetworkPolicy", "baselineadminnetworkpolicies"),
    Kind("Kubernetes", POLICY, _ADMIN, "ClusterNetworkPolicy", "clusternetworkpolicies"),
    Kind("Calico", POLICY, _CALICO, "NetworkPolicy", "networkpolicies"),
    Kind("Calico", POLICY, _CALICO, "GlobalNetworkPolicy", "globalnetworkpolicies"),
    Kind("Calico", POLICY, _CALICO, "HostEndpoint", "hostendpoints", sign=r"^(?!.*projectcalico-default-allow)"),
    Kind("Cilium", POLICY, _CILIUM, "CiliumNetworkPolicy", "ciliumnetworkpolicies", traced=True),
    Kind("Cilium", POLICY, _CILIUM, "CiliumClusterwideNetworkPolicy", "ciliumclusterwidenetworkpolicies", traced=True),
    Kind("Cilium", REDIRECT, _CILIUM, "CiliumLocalRedirectPolicy", "ciliumlocalredirectpolicies", sign=_PORT_53,
         traced=True),
    Kind("Cilium", REDIRECT, _CILIUM, "CiliumEgressGatewayPolicy", "ciliumegressgatewaypolicies"),
    Kind("Antrea", POLICY, _ANTREA, "NetworkPolicy", "networkpolicies"),
    Kind("Antrea", POLICY, _ANTREA, "ClusterNetworkPolicy", "clusternetworkpolicies"),
    Kind("Antrea", REDIRECT, _ANTREA, "Egress", "egresses"),
    Kind("OVN-Kubernetes", POLICY, _OVN, "EgressFirewall", "egressfirewalls"),
    Kind("OVN-Kubernetes", REDIRECT, _OVN, "AdminPolicyBasedExternalRoute", "adminpolicybasedexternalroutes"),
    Kind("OpenShift SDN", POLICY, ("network.openshift.io",), "EgressNetworkPolicy", "egressnetworkpolicies"),
    Kind("OpenShift", REDIRECT, ("operator.openshift.io",), "DNS", "dnses", sign="forwardPlugin|'type': 'Network'"),
    Kind("Kube-OVN", POLICY, _KUBE_OVN, "SecurityGroup", "security-groups"),
    Kind("Kube-OVN", POLICY, _KUBE_OVN, "Subnet", "subnets", sign=r"'acls': \[\{|'private': True"),
    Kind("Kube-OVN", REDIRECT, _KUBE_OVN, "VpcDns", "vpc-dnses"),
    Kind("Kube-OVN", REDIRECT, _KUBE_OVN, "SwitchLBRule", "switch-lb-rules", sign=_PORT_53),
    Kind("Amazon VPC CNI", POLICY, ("networking.k8s.aws",), "ClusterNetworkPolicy", "clusternetworkpolicies"),
    Kind("Amazon VPC CNI", POLICY, ("networking.k8s.aws",), "ApplicationNetworkPolicy", "applicationnetworkpolicies"),
    Kind("Amazon VPC CNI", POLICY, ("vpcresources.k8s.aws",), "SecurityGroupPolicy", "securitygrouppolicies"),
    Kind("GKE", POLICY, ("networking.gke.io",), "FQDNNetworkPolicy", "fqdnnetworkpolicies"),
    Kind("Istio", MESH, ("",), "ConfigMap", name=r"istio(?!-sidecar)(-.*)?", sign=_ISTIO_CAPTURE),
    Kind("Istio", MESH, ("install.istio.io",), "IstioOperator", sign=rf"{_ISTIO_CAPTURE}|'profile': 'ambient'"),
    Kind("Istio", MESH, ("networking.istio.io",), "ProxyConfig", "proxyconfigs", sign=_ISTIO_CAPTURE),
    Kind("Istio", MESH, ("apps",), "DaemonSet", name="ztunnel"),
    *(Kind("Istio", MESH, ("apps",), kind, sign=_ISTIO_CAPTURE) for kind in ("DaemonSet", "Deployment", "StatefulSet")),
    Kind("Kuma", MESH, ("kuma.io",), "Mesh", "meshes"),
    Kind("Kuma", MESH, ("apps",), "Deployment", name="(kuma|kong-mesh)-control-plane"),
    Kind("Consul", MESH, ("apps",), "Deployment", name=".*connect-injector", sign="-enable-consul-dns(?!=false)"),
    Kind("k3s", MESH, ("helm.cattle.io",), "HelmChart", sign=_MESH_CHART),
    Kind("Flux", MESH, ("helm.toolkit.fluxcd.io",), "HelmRelease", sign=_MESH_CHART),
    Kind("Argo CD", MESH, ("argoproj.io",), "Application", sign=_MESH_CHART),
    Kind("Argo CD", MESH, ("argoproj.io",), "ApplicationSet", sign=_MESH_CHART),
    Kind("Kubernetes", MUTATION, ("admissionregistration.k8s.io",), "MutatingAdmissionPolicy",
         "mutatingadmissionpolicies", sign=_POD_DNS),
    Kind("Kyverno", MUTATION, ("kyverno.io",), "ClusterPolicy", "clusterpolicies", sign=_POD_DNS, under=_KYVERNO_RULES),
    Kind("Kyverno", MUTATION, ("kyverno.io",), "Policy", "policies", sign=_POD_DNS, under=_KYVERNO_RULES),
    Kind("Kyverno", POLICY, ("kyverno.io",), "ClusterPolicy", sign="Egress|egress", under=("generate",)),
    Kind("Kyverno", MUTATION, ("policies.kyverno.io",), "MutatingPolicy", "mutatingpolicies", sign=_POD_DNS),
    Kind("Gatekeeper", MUTATION, _GATEKEEPER, "Assign", "assign", sign=_POD_DNS),
    Kind("Gatekeeper", MUTATION, _GATEKEEPER, "ModifySet", "modifyset", sign=_POD_DNS),
    Kind("Flux", PATCH, ("helm.toolkit.fluxcd.io",), "HelmRelease", sign=_DNS_OBJECT, under=_PATCHES),
    Kind("Flux", PATCH, ("kustomize.toolkit.fluxcd.io",), "Kustomization", sign=_DNS_OBJECT, under=_PATCHES),
    Kind("Argo CD", PATCH, ("argoproj.io",), "Application", sign=_DNS_OBJECT, under=_PATCHES),
    Kind("Argo CD", PATCH, ("argoproj.io",), "ApplicationSet", sign=_DNS_OBJECT, under=_PATCHES),
    Kind("Kubernetes", PATCH, ("",), PARTIAL,
         sign=rf"{_POD_DNS}|'(hostNetwork|tolerations|image|args|command|env|volumes|\$patch)'|'replicas': 0"),
)  # fmt: skip

_CARRIER_NAT = ("100.64.0.0/10",)
DAEMONS = (
    Daemon("Tailscale", ("100.100.100.100/32", "fd7a:115c:a1e0::53/128")),
    Daemon("NetBird", ("127.0.0.153/32",), "netbird", ("/run/netbird*", "/var/run/netbird*"), _CARRIER_NAT),
    Daemon("Cloudflare WARP", ("127.0.2.2/31", "fd01:db8:1111::2/127")),
    Daemon("Twingate", ("100.95.0.248/29",)),
    Daemon("Firezone", ("100.100.111.0/24", "fd00:2021:1111:8000:100:100:111:0/120")),
    Daemon("Mullvad", (), "mullvad-daemon", ("/run/mullvad-vpn",), ("10.64.0.1/32", "100.64.0.0/24")),
    Daemon("Docker", ("127.0.0.11/32",)),
)

_BY_KIND = {row.kind: [other for other in KINDS if other.kind == row.kind] for row in KINDS}


def kind_of(item: Mapping[str, Any], name: str) -> Kind | None:
    """The row that an object with this name falls under."""
    version = str(item.get("apiVersion") or "")
    for row in _BY_KIND.get(str(item.get("kind")), ()):
        in_group = not version or version.rpartition("/")[0] in row.groups
        if in_group and re.fullmatch(row.name or ".*", name) and _has_sign(item, row):
            return row
    return None


def _has_sign(item: Mapping[str, Any], row: Kind) -> bool:
    """Signs are written for the text that Python prints for a mapping."""
    if not row.sign:
        return True
    parts = [item.get(key) for key in ("spec", "specs", "data")]
    return bool(re.search(row.sign, str(list(_under(parts, row.under)) if row.under else parts)))


def _under(value: Any, keys: tuple[str, ...]) -> Iterator[Any]:
    """A chart's values have keys such as `images` for their own purposes."""
    if isinstance(value, list):
        for item in value:
            yield from _under(item, keys)
    elif isinstance(value, Mapping):
        for key, inner in value.items():
            if key in keys:
                yield inner
            elif key not in ("values", "valuesObject"):
                yield from _under(inner, keys)
