"""What checks and cures ask about an installer, in the place of its name."""


class Traits:
    name = ""
    title = ""
    reads_nodes = True  # so noloop_installer can name it. The others are known only by their objects
    configures_machines = False  # objects hold all of a node's set-up, so a node that wasn't read can be cured
    bundles_kubelet = False  # so it reads none of the files that other installers give a kubelet
    renders_from_variables = False  # each run renders the Corefiles from the inventory, so the plan is variables too
    resets_stock_corefile = False  # at an upgrade, if it takes the Corefile for its own
    forwards_are_fixed = False  # its Corefile's forward can't be changed for good
    patches_control_plane = True
    pins_own_names = False  # it makes up names for the API's certificate, and some releases pin the API endpoint

    # Its words for the fix of a finding.
    file_fix = "Give the kubelet a file that holds only real upstreams. noloop.dns.cluster does that."
    diverted_fix = (
        "Add {domain} to the zones of the block that has the kubernetes plugin. noloop.dns.cluster plans that."
    )
    host_fix = ""  # follows the advice to give a host an outside resolver
    domain_fix = ""  # if noloop_unshadow can't free the cluster domain itself
