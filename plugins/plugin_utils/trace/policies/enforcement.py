"""Whether the cluster's network plugin enforces policies, and how. Where none is seen, one is taken to."""

import re
from typing import NamedTuple

from ...model.cluster import State
from ...model.documents import mapping_at, records_at, text_at, texts_at
from ...model.messages import Message, message
from ...model.objects import KubeObject, Objects

_CILIUM, _AMAZON = "Cilium", "Amazon VPC CNI"
# By a DaemonSet's name or its images. The last value is what its arguments hold if it leaves policies alone.
_PLUGINS = (
    (_CILIUM, r"(^|/)(cilium(-agent)?|anetd)$", None),
    ("Calico", r"calico[-/]node$|canal$|hardened-calico$", None),
    ("Antrea", r"antrea-agent", None),
    ("kube-router", r"kube-router$", r"--run-firewall=false"),
    ("kube-network-policies", r"kube-network-policies$", None),
    ("Weave Net", r"weave-n(et|pc)$", None),
    ("Kube-OVN", r"kube-ovn", None),
    ("OVN-Kubernetes", r"ovnkube", None),
    ("kindnet", r"kindnetd?$", None),
    ("Azure NPM", r"azure-npm$", None),
    (_AMAZON, r"^aws-node$", r"--enable-network-policy=false"),
    ("Flannel", r"flannel(-ds(-\w+)?)?$", r""),
)
_BY_VARIABLE = {"flannel": ("Flannel", False), "cilium": (_CILIUM, True), "calico": ("Calico", True)}


class Enforcement(NamedTuple):
    idle: Message | None = None  # why no policy has any effect
    idle_kinds: tuple[tuple[str, Message], ...] = ()  # the same for one product's policies
    is_cilium: bool = False
    isolates_all: bool = False  # also pods that no policy selects
    blocks_have_nodes: bool = True
    sees_service_addresses: bool = False  # it decides before a Service's address is translated
    refuses_with_nxdomain: bool = False

    def why_idle(self, product: str) -> Message | None:
        return self.idle or dict(self.idle_kinds).get(product)


def enforcement(state: State) -> Enforcement:
    objects = state.facts.objects
    seen = dict(filter(None, map(_plugin_of, objects.of_kind("DaemonSet"))))
    chosen = _BY_VARIABLE.get(state.facts.variables.text("kube_network_plugin"))
    seen = seen or dict([chosen] if chosen else [])
    is_shown = any(found.kind.startswith("Cilium") for found in objects.every_copy) or _cilium_settings(objects)
    if _CILIUM in seen or (is_shown and not (seen and objects.live)):  # manifests may lack its DaemonSet
        return _of_cilium(_cilium_settings(objects))
    k3s = [node.setup.options for node in state.hosts if node.setup.installer == "k3s" and node.control_plane]
    if k3s:  # it has a controller of its own
        switches = (options.get("disable-network-policy") or ("false",) for options in k3s)
        seen["k3s"] = any(values[-1].lower() != "true" for values in switches)
    if seen and not any(seen.values()):
        return Enforcement(message("policies.not-enforced", plugins=list(seen)))
    without_cilium = ((_CILIUM, message("policies.no-cilium")),)
    return Enforcement(idle_kinds=without_cilium, sees_service_addresses=_AMAZON in seen)


def _plugin_of(daemon: KubeObject) -> tuple[str, bool] | None:
    containers = records_at(daemon.pod_spec, "containers")
    names = [daemon.name, *(re.sub(r"(:[^/]*)?(@.*)?$", "", text_at(each, "image")) for each in containers)]
    words = " ".join(word for each in containers for key in ("command", "args") for word in texts_at(each, key))
    for product, pattern, switched_off in _PLUGINS:
        if any(re.search(pattern, name) for name in names):
            return product, switched_off is None or not re.search(switched_off, words)
    return None


def _cilium_settings(objects: Objects) -> dict[str, str]:
    maps = (found for found in objects.of_kind("ConfigMap") if found.name == "cilium-config")
    return {key: found.data(key).lower() for found in maps for key in mapping_at(found.body, "data")}


def _of_cilium(settings: dict[str, str]) -> Enforcement:
    def says(key: str) -> Message:
        return message("policies.cilium-setting", key=key, setting=settings[key])

    for key, value in (("enable-policy", "never"), ("policy-audit-mode", "true")):
        if settings.get(key) == value:
            return Enforcement(says(key), is_cilium=True)
    key = "enable-k8s-networkpolicy"
    return Enforcement(
        idle_kinds=(("Kubernetes", says(key)),) if settings.get(key) == "false" else (),
        is_cilium=True,
        isolates_all=settings.get("enable-policy") == "always",
        blocks_have_nodes="nodes" in settings.get("policy-cidr-match-mode", ""),
        refuses_with_nxdomain=settings.get("tofqdns-dns-reject-response-code") == "nameerror",
    )
