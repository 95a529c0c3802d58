corefile: "the Corefile in {source}"
imported: "{file}, imported by {corefile}"
field: "{field} in {place}"
line: "line {line} of {place}"
either: "{places: or }"
empty-resolv-conf: the kubelet's empty resolvConf
cluster-dns: "the kubelet's clusterDNS, by dnsPolicy {policy}"
by-policy: "{line}, by dnsPolicy {policy}"
on-host-network: "{line}, since dnsPolicy ClusterFirst means the kubelet's resolvConf file on the host's network"
