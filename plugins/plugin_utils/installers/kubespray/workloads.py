"""The workloads that Kubespray will deploy, as far as a cluster waits for them."""

from collections.abc import Iterator
from dataclasses import replace

from ...model.cluster import Facts, Workload
from ...model.documents import mapping_at, text_at
from ...model.errors import InvalidInput
from ...model.messages import Location, message
from ...model.objects import SYSTEM
from ...model.pod_dns import POLICIES
from ...model.variables import EXPORTED, Variables, did_you_mean
from ...reading.workloads import API_SERVER_URLS, OCCM, api_server, api_server_needs, keystone, named_in, with_dns_of
from .defaults import for_reading

OCCM_POLICY = "external_openstack_cloud_controller_dns_policy"
ROUTER_POLICY = "kube_router_dns_policy"
PATCHES = "kubeadm_patches"
VARIABLES = (OCCM_POLICY, ROUTER_POLICY, PATCHES, "kube_network_plugin", *API_SERVER_URLS, *API_SERVER_URLS.values())


def deployed_by_kubespray(facts: Facts) -> Iterator[Workload]:
    variables = facts.variables
    yield _api_server(variables)
    if variables.text("cloud_provider").lower() == "external" and facts.openstack:
        occm = Workload(OCCM, "cloud controller", "Kubespray", needs=keystone(variables))
        yield _daemon_set(replace(occm, openstack=True), variables, OCCM_POLICY, "ClusterFirst")
    if variables.text("kube_network_plugin") == "kube-router":
        endpoint = named_in(variables, "apiserver_loadbalancer_domain_name")
        needs = tuple(need for need in endpoint if need.host != "localhost")
        router = Workload(f"{SYSTEM}/kube-router", "CNI", "Kubespray", needs=needs)
        yield _daemon_set(router, variables, ROUTER_POLICY, "ClusterFirstWithHostNet")


def _daemon_set(workload: Workload, variables: Variables, name: str, default: str) -> Workload:
    policy = variables.text(name, default)
    if policy not in POLICIES:
        hint = did_you_mean(policy, POLICIES)
        raise InvalidInput(
            message("input.not-a-choice", where=Location(name), value=policy, choices=POLICIES, hint=hint)
        )
    chosen = variables.has(name) and not variables.is_exported(name)
    early = replace(workload, host_network=True, tolerates_uninitialized=True)
    return replace(early, dns_policy=policy, variable=name, chosen_by_operator=chosen)


def _api_server(variables: Variables) -> Workload:
    workload = replace(api_server("Kubespray", []), needs=api_server_needs(variables), variable=PATCHES)
    for patch in for_reading(variables).records(PATCHES):
        if text_at(patch, "target") == workload.name:
            spec = mapping_at(patch, "patch", "spec")
            theirs = patch not in (variables.values.get(EXPORTED + PATCHES) or [])
            workload = with_dns_of(workload, spec, PATCHES)
            if theirs and "dnsPolicy" in spec:
                workload = replace(workload, chosen_by_operator=True)
    return workload
