---
# Talos, as its machine configurations describe it.
setting: "{where}"
always: "Talos"
from-servers: "Talos, from the name servers in {where}"
predicted: "It is predicted from Talos's machine configuration."
no-address: "The name server {value!r} in {where} is not an IP address."
file-fix: >-
  Name only real upstreams as the machine configuration's name servers. Where those are known, changes/ has the new
  list. Else set upstream_dns_servers.
host-fix: " Under Talos, correct the machine configuration's name servers."
in-configuration: >-
  in Talos's machine configuration ({places}). Without machine.kubelet.clusterDNS, the kubelets get the tenth address
  of the service subnet, and the DNS Service must have that one.
disputed: "Talos's files disagree on {setting} ({places}), so it is not checked, and neither is clusterDNS."
disputed-fix: "Give one cluster's files at a time, or leave the others out with noloop_manifests_exclude."
open: "{setting} in {where} is encrypted, deleted or not filled in, so it is not checked."
open-fix: "Give the machine configuration as it is applied. Only its DNS settings are kept."
no-server: "Talos's built-in CoreDNS is off ({where}), and no other DNS server was given."
no-server-fix: "Add the cluster's own CoreDNS to noloop_manifests."
replaced: "Talos's built-in CoreDNS is on, so talosctl upgrade-k8s puts its own Corefile in the place of {corefile}."
replaced-fix: "Set cluster.coreDNS.disabled to true in the machine configuration, and deploy all of CoreDNS yourself."
other-address: "The kubelet's clusterDNS is {given} ({where}), but Talos gives its CoreDNS {served}."
other-address-fix: "Remove clusterDNS, or put the list from changes/ in its place."
