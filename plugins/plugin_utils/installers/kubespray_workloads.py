"""The workloads that Kubespray will deploy, as far as a cluster waits for them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..documents import mapping_at, text_at
from ..errors import InvalidInput
from ..model import Facts, Need, Workload
from ..names import host_of
from ..pod_dns import POLICIES
from ..reading.objects import SYSTEM
from ..reading.workloads import with_dns_of
from ..variables import EXPORTED, Variables, suggestion
from .base import api_server
from .kubespray_defaults import for_reading

OCCM_POLICY = "external_openstack_cloud_controller_dns_policy"
PATCHES = "kubeadm_patches"
_API_SERVER_URLS = {
    "kube_oidc_url": "kube_oidc_auth",
    "kube_webhook_token_auth_url": "kube_webhook_token_auth",
    "kube_webhook_authorization_url": "kube_webhook_authorization",
    "audit_webhook_server_url": "kubernetes_audit_webhook",
}
VARIABLES = (
    OCCM_POLICY,
    PATCHES,
    "kube_router_dns_policy",
    "kube_network_plugin",
    *_API_SERVER_URLS,
    *_API_SERVER_URLS.values(),
)


def deployed_by_kubespray(facts: Facts) -> Iterator[Workload]:
    variables = facts.variables
    yield _api_server(variables)
    if variables.text("cloud_provider").lower() == "external" and facts.openstack:
        needs = _needs(variables, "external_openstack_auth_url", "auth-url")
        occm = Workload(f"{SYSTEM}/openstack-cloud-controller-manager", "cloud controller", "Kubespray", needs=needs)
        yield _daemon_set(replace(occm, openstack=True), variables, OCCM_POLICY, "ClusterFirst")
    if variables.text("kube_network_plugin") == "kube-router":
        needs = tuple(
            need for need in _needs(variables, "apiserver_loadbalancer_domain_name") if need.host != "localhost"
        )
        router = Workload(f"{SYSTEM}/kube-router", "CNI", "Kubespray", needs=needs)
        yield _daemon_set(router, variables, "kube_router_dns_policy", "ClusterFirstWithHostNet")


def _needs(variables: Variables, name: str, source: str = "") -> tuple[Need, ...]:
    host = "" if name in variables.broken else host_of(variables.text(name))
    return (Need(host, source or name),) if host else ()


def _daemon_set(workload: Workload, variables: Variables, name: str, default: str) -> Workload:
    policy = variables.text(name, default)
    if policy not in POLICIES:
        raise InvalidInput(f"{name} is {policy!r}, not one of {', '.join(POLICIES)}.{suggestion(policy, POLICIES)}")
    chosen = variables.has(name) and not variables.is_exported(name)
    return replace(
        workload,
        host_network=True,
        tolerates_uninitialized=True,
        dns_policy=policy,
        variable=name,
        chosen_by_operator=chosen,
    )


def _api_server(variables: Variables) -> Workload:
    urls = [name for name, switch in _API_SERVER_URLS.items() if variables.boolean(switch, True)]
    needs = tuple(need for name in urls for need in _needs(variables, name))
    workload = replace(api_server("Kubespray", []), needs=needs, variable=PATCHES)
    for patch in for_reading(variables).records(PATCHES):
        if text_at(patch, "target") == workload.name:
            spec = mapping_at(patch, "patch", "spec")
            theirs = patch not in (variables.values.get(EXPORTED + PATCHES) or [])
            workload = with_dns_of(workload, spec, PATCHES)
            if theirs and "dnsPolicy" in spec:
                workload = replace(workload, chosen_by_operator=True)
    return workload
