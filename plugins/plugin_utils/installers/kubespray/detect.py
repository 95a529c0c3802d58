"""What Kubespray's variables say about the cluster. Its nodes are read as kubeadm's are."""

from dataclasses import replace

from ...model.addresses import Network, Subnet, subnet_of
from ...model.cluster import Program
from ...model.errors import InvalidInput
from ...model.installer import Detection
from ...model.messages import Location, message
from ...model.networks import Found, families, nth, subnets, variables_dns
from ...model.objects import Objects
from ...model.variables import Variables
from ...trace.names_in_use import LOAD_BALANCER
from . import corefile, hosts, secondary, workloads
from .defaults import ROLE_DEFAULTS, SUBNETS

_VERSIONS = {
    "coredns": ("coredns_version", "coredns/coredns"),
    "node-cache": ("nodelocaldns_version", "k8s-dns-node-cache"),
}


class KubesprayDetection(Detection):
    domain_variables = ("dns_domain", "cluster_name")
    variables = (
        *corefile.VARIABLES,
        *workloads.VARIABLES,
        *("dns_mode", "manual_dns_server", "skydns_server_secondary", "deploy_coredns", "dns_extra_tolerations"),
        *(LOAD_BALANCER, secondary.SWITCH, *(name for name, _ in _VERSIONS.values())),
        *hosts.VARIABLES,
    )

    def files_named(self, variables: Variables, objects: Objects) -> list[str]:
        return hosts.chosen_paths(variables)

    def network(self, variables: Variables, found: Found) -> Network:
        defaults = replace(variables, values={**SUBNETS, **variables.values})
        services = subnets(defaults, "kube_service_addresses")
        pods = subnets(defaults, "kube_pods_subnet")
        if not services:
            raise InvalidInput(message("input.no-service-subnet", where=Location("kube_service_addresses")))
        if not variables.has("kube_service_addresses"):
            services = tuple(dict.fromkeys(found.service_subnets + services)) if found.service_subnets else services
        if not variables.has("kube_pods_subnet"):
            pods = found.pod_subnets or pods
        cluster_dns = tuple(dict.fromkeys(coredns_addresses(variables, services[0]) + found.cluster_dns))
        if dns_mode(variables) == "manual":  # the server may be one of the site's own
            cluster_dns = tuple(address for address in cluster_dns if subnet_of(address, services + pods))
        # The cache's address stays on the list when it is off, since an earlier run may have left it in a file.
        cache = tuple(dict.fromkeys((cache_address(variables), *found.node_cache)))
        return Network(cluster_dns, cache, services, pods, families(variables, pods + services, cluster_dns))


def dns_mode(variables: Variables) -> str:
    return variables.choice("dns_mode", ("coredns", "coredns_dual", "manual", "none"))


def has_cache(variables: Variables) -> bool:
    return variables.boolean("enable_nodelocaldns", True)


def pinned_image(program: Program, variables: Variables) -> str:
    """The stock image in the release that the inventory names, or ""."""
    name, image = _VERSIONS[program]
    version = "" if name in variables.broken else variables.text(name)
    return f"{image}:{version}" if version else ""


def cache_address(variables: Variables) -> str:
    return next(iter(variables.addresses("nodelocaldns_ip")), str(ROLE_DEFAULTS["nodelocaldns_ip"]))


def coredns_addresses(variables: Variables, services: Subnet) -> tuple[str, ...]:
    if dns_mode(variables) == "manual":
        if not variables.addresses("manual_dns_server"):
            raise InvalidInput(message("input.no-manual-server", where=Location("manual_dns_server")))
        return variables.addresses("manual_dns_server")
    first = variables_dns(variables) or (nth(services, 3),)
    second = variables_dns(variables, "skydns_server_secondary") or (nth(services, 4),)
    return first + second if dns_mode(variables) == "coredns_dual" else first
