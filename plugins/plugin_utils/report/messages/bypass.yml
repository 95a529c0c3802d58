---
# What CoreDNS's Corefile says about names that the node cache sends past it.
names: "The node cache sends some queries past CoreDNS, so these lines of CoreDNS's Corefile have no effect: {parts:; }."
part: "{names} ({line})"
upstreams: "Pods' outside names don't go to {upstreams} ({line}): the node cache sends them past CoreDNS, to {others}."
file-servers: "the servers in the kubelet's resolvConf file"
upstreams-fix: "Make the block for . in {corefile} forward to CoreDNS, at {address}."
