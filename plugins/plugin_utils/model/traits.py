"""What checks and the planner ask about an installer, in the place of its name."""

from collections.abc import Iterable

from .messages import Message, Source, message
from .objects import Objects


class Traits:
    name = ""
    title = ""
    reads_nodes = True  # so noloop_installer can name it. The others are known only by their objects
    telling_variables: tuple[str, ...] = ()  # those of the roles that install it, which show what fresh nodes are for
    configures_machines = False  # objects hold all of a node's set-up, so a node that wasn't read can be fixed
    bundles_kubelet = False  # so it reads none of the files that other installers give a kubelet
    needs_inventory = False  # its next run can't be predicted from the cluster's objects alone
    playbook = ""  # its own, if that runs after a repair and gets the plan as variables
    redeploys_dns = False  # each run applies the DNS servers' pod specs and Services again
    keeps_corefile_edits = True  # false if each run renders the whole Corefile again
    cleared_by_next_run: frozenset[str] = frozenset()  # codes that its run ends, unless its own settings cause them
    resets_stock_corefile = False  # at an upgrade, if it takes the Corefile for its own
    forwards_are_fixed = False  # its Corefile's forward can't be changed for good
    patches_control_plane = True
    pins_own_names = False  # it makes up names for the API's certificate, and some releases pin the API endpoint

    # Its advice on how to fix a finding.
    file_fix = message("installers.file-fix")
    host_fix: Message | None = None  # follows the advice to give a host an outside resolver
    domain_fix: Message | None = None  # if noloop_unshadow can't free the cluster domain itself

    def diverted_fix(self, domain: str, zone: str) -> Message:
        """For a server block whose zone takes the cluster domain away from the kubernetes plugin."""
        return message("installers.diverted-fix", domain=domain)

    def bypass_fix(self, corefile: Source, address: str) -> Message:
        """For names that the node cache, with that Corefile, sends past CoreDNS at that address."""
        return message("installers.bypass-fix", corefile=corefile, address=address)

    def port_fix(self, plugin: str) -> Message:
        """For a plugin of a DNS server on the host's network, whose port another program has."""
        return message("ports.plugin-fix", plugin=plugin)

    def kubelet_place(self, objects: Objects, nodes: Iterable[str]) -> Message:
        """Where these nodes' kubelets get clusterDNS and clusterDomain, to follow a setting in a sentence."""
        return message("kubelet_dns.in-installer")
