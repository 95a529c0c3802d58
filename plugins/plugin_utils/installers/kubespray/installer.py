"""Kubespray: it renders everything from variables at each run, so the plan is variables too."""

from ...model.installer import Installer
from .deliver import KubesprayFixes
from .detect import KubesprayDetection
from .predict import KubesprayPrediction


class Kubespray(KubesprayDetection, KubesprayPrediction, KubesprayFixes, Installer):
    name, title = "kubespray", "Kubespray"
    playbook = "cluster.yml"
    needs_inventory = redeploys_dns = True
    keeps_corefile_edits = False
    cleared_by_next_run = frozenset({"corefile-broken", "cluster-dns-mismatch", "name-unresolved"})
    pins_own_names = True
    file_fix = (
        "Run noloop.dns.cluster in front of each Kubespray run, or commit the exported inventory: it sets "
        "upstream_dns_servers or the kubelet's file. A plain Kubespray run undoes any other cure."
    )
    diverted_fix = "In coredns_external_zones, name the zones beside {domain} instead of {zone}."
    bypass_fix = "Add each to nodelocaldns_external_zones, with the nameserver {address}."
    host_fix = (
        " Under Kubespray, set nameservers (with systemd-resolved, DNS on the link), switch off"
        " disable_host_nameservers, or set resolvconf_mode to none."
    )
    domain_fix = (
        "Pick another dns_domain, or another name: Kubespray's Corefile has no variable by which "
        "noloop_unshadow could free the domain itself."
    )
