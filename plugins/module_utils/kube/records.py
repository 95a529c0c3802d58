"""The objects from which CoreDNS makes records, and those that let it read them, cut down to what a trace needs."""

from __future__ import annotations

from typing import Any, Callable, Iterable, Iterator, Mapping, NamedTuple

from .objects import Object, Ref, dig, ref

SERVICE_NAME = "kubernetes.io/service-name"
_RBAC = "rbac.authorization.k8s.io/v1"


class Account(NamedTuple):
    namespace: str  # empty where a manifest leaves it to the installation
    name: str


def account_of(pod_spec: Mapping[str, Any], namespace: str) -> Account:
    return Account(namespace, str(pod_spec.get("serviceAccountName") or pod_spec.get("serviceAccount") or "default"))


def names(binding: Mapping[str, Any], account: Account) -> bool:
    """Whether the binding is for this very account."""
    user = f"system:serviceaccount:{account.namespace}:{account.name}"
    return any(
        (kind, name) == ("User", user)
        or (
            (kind, name) == ("ServiceAccount", account.name) and (account.namespace in ("", namespace) or not namespace)
        )
        for kind, name, namespace in _subjects(binding)
    )


def binds(binding: Mapping[str, Any], account: Account) -> bool:
    """Whether the binding is for the account, or for a group that it is in."""
    groups = ("system:authenticated", "system:serviceaccounts", f"system:serviceaccounts:{account.namespace}")
    return names(binding, account) or any(kind == "Group" and name in groups for kind, name, _ in _subjects(binding))


def _subjects(binding: Mapping[str, Any]) -> list[tuple[Any, Any, Any]]:
    subjects = binding.get("subjects")
    listed = subjects if isinstance(subjects, list) else []
    return [(dig(subject, "kind"), dig(subject, "name"), dig(subject, "namespace")) for subject in listed]


def listed(servers: list[Object], each: Callable[[Ref, str], Iterable[Object]]) -> Iterator[Object]:
    """`each` lists a kind for a purpose. Of all roles and bindings, only those of the DNS servers are kept."""
    yield from map(_slice, each(ref("discovery.k8s.io/v1", "EndpointSlice"), "endpoints"))
    accounts = [account_of(item["spec"]["template"]["spec"], item["metadata"]["namespace"]) for item in servers]
    roles = set()
    for binding in each(ref(_RBAC, "ClusterRoleBinding"), "role") if accounts else ():
        if any(binds(binding, account) for account in accounts):
            roles.add(binding["roleRef"]["name"])
            yield _cut(binding, roleRef=binding["roleRef"], subjects=binding["subjects"])
    for role in each(ref(_RBAC, "ClusterRole"), "role") if roles else ():
        if role["metadata"]["name"] in roles:
            yield _cut(role, rules=role.get("rules") or [])


def _cut(item: Object, **fields: Any) -> Object:
    metadata = {key: item["metadata"][key] for key in ("name", "namespace") if key in item["metadata"]}
    return {"apiVersion": item["apiVersion"], "kind": item["kind"], "metadata": metadata, **fields}


def _slice(item: Object) -> Object:
    """Only a ready endpoint has records."""
    ready = (entry for entry in item.get("endpoints") or [] if dig(entry, "conditions", "ready") is not False)
    ports = [{key: port.get(key) for key in ("name", "protocol")} for port in item.get("ports") or []]
    kept = _cut(item, endpoints=list(map(_endpoint, ready)), ports=ports)
    kept["metadata"]["labels"] = {SERVICE_NAME: dig(item, "metadata", "labels", SERVICE_NAME) or ""}
    return kept


def _endpoint(entry: Object) -> Object:
    if entry.get("hostname"):
        return {"addresses": entry["addresses"], "hostname": entry["hostname"]}
    return {"addresses": entry["addresses"], "targetRef": {"name": dig(entry, "targetRef", "name") or ""}}
