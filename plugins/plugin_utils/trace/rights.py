"""The rights that CoreDNS's kubernetes plugin needs in its version, against those that its role grants."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ...module_utils.kube.records import Account, account_of, binds, names
from ..model.cluster import DnsServer
from ..model.documents import records_at, text_at, texts_at
from ..model.objects import SYSTEM, KubeObject, Objects
from .coredns import words
from .coredns.versions import Build, releases

_STOCK = "system:coredns"  # the role and its binding, under kubeadm, Kubespray and k3s
# 1.8.1 to 1.8.3 take slices only in the form v1beta1, and Endpoints where the cluster lacks that.
_WATCHES_ENDPOINTS, _WATCHES_SLICES = releases("<1.8.4"), releases(">=1.8.1")
_Resource = tuple[str, str]  # an API group, and a name in it


class Lack(NamedTuple):
    group: str
    resource: str
    verbs: tuple[str, ...]


class Rights(NamedTuple):
    account: Account
    roles: tuple[KubeObject, ...]
    lacks: tuple[Lack, ...]
    is_proven: bool  # false if the manifests show no binding that names the account
    astray: KubeObject | None = None  # a binding that seems to be meant to give it its role, and doesn't

    @property
    def unlisted(self) -> tuple[str, ...]:
        """Without `watch` it lists again and again, and only lags. Without `list` it never has the objects."""
        return tuple(lack.resource for lack in self.lacks if "list" in lack.verbs and self.is_proven)


def rights_of(server: DnsServer, build: Build, objects: Objects) -> Rights | None:
    """None where the objects don't show them."""
    found, namespace = server.workload.object, server.key.partition("/")[0]
    account = account_of(found.pod_spec, found.given_namespace) if found else Account(namespace, "coredns")
    if found and account.name == "default" and not (found.live or found.pod_spec.get("volumes")):
        found, account = None, Account(namespace, "coredns")  # a part of the workload, which leaves the account out
    bindings = objects.of_kind("ClusterRoleBinding")
    own = [binding for binding in bindings if binds(binding.body, account)]
    is_named = any(names(binding.body, account) for binding in own)
    # A cluster whose DNS runs as `default` with no role is more likely to have another authorizer.
    is_whole = bool(found and found.live) and account.name != "default" and any(binding.live for binding in bindings)
    wanted = [text_at(binding.body, "roleRef", "name") for binding in own]
    astray = next(_astray(objects, account, server.workload.name if found else ""), None)
    if not (is_named or is_whole):
        if not found and any(binding.name == _STOCK for binding in bindings):
            return None
        wanted += [] if astray else [_STOCK]
    known = {role.name: role for role in objects.of_kind("ClusterRole")}
    roles = tuple(known[name] for name in dict.fromkeys(wanted) if name in known)
    are_listed = any(role.live for role in known.values())
    if (set(wanted) - set(known) and not (is_whole and are_listed)) or any(map(_is_unfinished, roles)):
        return None
    rules = [rule for role in roles for rule in records_at(role.body, "rules")]
    lacks = (
        min((_lack(resource, rules) for resource in choices), key=lambda lack: len(lack.verbs))
        for choices in dict.fromkeys(_watched(server, build))
    )
    is_proven = bool(found) and (is_named or is_whole)
    return Rights(account, roles, tuple(lack for lack in lacks if lack.verbs), is_proven, astray)


def _astray(objects: Objects, account: Account, workload: str) -> Iterator[KubeObject]:
    """Bindings of CoreDNS's role for one namespace only, or for another account. `workload` is "" if it wasn't read."""
    for binding in (binding for binding in objects.of_kind("RoleBinding") if names(binding.body, account)):
        kind, name = (text_at(binding.body, "roleRef", key) for key in ("kind", "name"))
        role = objects.get(kind, name, binding.namespace if kind == "Role" else SYSTEM)
        if name == _STOCK or (role and not _lack(("", "services"), list(records_at(role.body, "rules"))).verbs):
            yield binding
    for binding in objects.of_kind("ClusterRoleBinding") if workload else ():
        name = text_at(binding.body, "roleRef", "name")
        is_its_role = name.removeprefix("system:") in ("coredns", workload, account.name)
        if not binds(binding.body, account) and (
            binding.name == _STOCK
            or (is_its_role and objects.get("ClusterRole", name) and not _is_used(binding, objects))
        ):
            yield binding


def _is_used(binding: KubeObject, objects: Objects) -> bool:
    """A second DNS server may share the role."""
    others = objects.of_kind("Deployment", "DaemonSet", "StatefulSet")
    return any(names(binding.body, account_of(other.pod_spec, other.given_namespace)) for other in others)


def _is_unfinished(role: KubeObject) -> bool:
    """The control plane fills in an aggregated role, and a patch may leave the rules out."""
    return not role.live and not role.body.get("rules")


def _watched(server: DnsServer, build: Build) -> Iterator[tuple[_Resource, ...]]:
    """Of each tuple it needs one."""
    for line in (line for block in server.router.blocks for line in block.named("kubernetes")):
        if words.options(line, "kubeconfig") or words.options(line, "endpoint"):
            continue  # it doesn't use its pod's account
        yield (("", "services"),)
        yield (("", "namespaces"),)
        if not words.options(line, "noendpoints"):
            kinds = {("discovery.k8s.io", "endpointslices"): _WATCHES_SLICES, ("", "endpoints"): _WATCHES_ENDPOINTS}
            yield tuple(resource for resource, span in kinds.items() if build.may(span))
        if words.values(line, "pods")[-1:] == ["verified"]:
            yield (("", "pods"),)
        if words.options(line, "multicluster"):
            yield (("multicluster.x-k8s.io", "serviceimports"),)


def _lack(resource: _Resource, rules: list[Mapping[str, Any]]) -> Lack:
    def grants(rule: Mapping[str, Any], verb: str) -> bool:
        asked = zip(("apiGroups", "resources", "verbs"), (*resource, verb), strict=True)
        return not rule.get("resourceNames") and all({word, "*"} & _words(rule, key) for key, word in asked)

    return Lack(*resource, tuple(verb for verb in ("list", "watch") if not any(grants(rule, verb) for rule in rules)))


def _words(rule: Mapping[str, Any], key: str) -> set[str]:
    """The core group's name is empty."""
    listed = rule.get(key)
    return {str(word or "") for word in listed} if isinstance(listed, list) else set(texts_at(rule, key))
