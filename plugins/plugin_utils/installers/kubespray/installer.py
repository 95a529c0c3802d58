"""Kubespray: it renders everything from variables at each run, so the plan is variables too."""

from ...model.installer import Installer
from ...model.messages import Location, Message, Source, message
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
    file_fix = message("kubespray.file-fix")
    host_fix = message("kubespray.host-fix")
    domain_fix = message("kubespray.domain-fix")

    def diverted_fix(self, domain: str, zone: str) -> Message:
        return message("kubespray.diverted-fix", domain=domain, zone=zone)

    def bypass_fix(self, corefile: Source, address: str) -> Message:
        return message("kubespray.bypass-fix", address=address)

    def port_fix(self, plugin: str) -> Message:
        return message("ports.variable-fix", variable=Location(f"nodelocaldns_{plugin}_port"))
