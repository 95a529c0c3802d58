---
# A kubelet's clusterDNS or clusterDomain is not what the cluster serves.
set-fix: "Set {setting} to {value} {where}"
in-installer: "where the installer keeps the kubelet's settings, and restart the kubelet."
in-pools: >-
  in {objects:10}: as a flag in kubeletExtraArgs, or in the KubeletConfiguration among the files. That rolls the
  machines, and a worker template needs a new name.
machine-objects: "the objects that make these machines"
on-these-nodes: "on these nodes."
unset: "The kubelet has no {setting}, so pods {effect}."
unset-in-files: "The node's files give the kubelet no {setting}. Unless it gets one at its start, pods {effect}."
without-address: "get the node's own resolvers, and find no Service (MissingClusterDNS)"
without-domain: "find no Service by its short name"
derived: >-
  Without cluster-dns, {installer} gives pods {address}, where they find no Service. Cluster DNS is at {served}.
derived-fix: "Compare it with a pod's /etc/resolv.conf, and set cluster-dns to {served} on every server."
dropped: "The kubelet drops {word} from its clusterDNS, since that is not a plain address."
all-dropped: >-
  The kubelet drops {word} from its clusterDNS, since that is not a plain address. So pods get the node's own resolvers,
  and find no Service.
stranger: "The kubelet's clusterDNS has {address}, {what}, where pods find no Service."
later-stranger: >-
  The kubelet's clusterDNS also has {address}, {what}. A pod that asks it finds no Service: glibc does when the first
  server is slow, and musl asks all at once.
later-stranger-fix: "Take {address} out of clusterDNS {where}"
other-service: "the address of {service}, which has no port 53"
api-service: "the address of the API server's Service"
loopback: "the pod's own loopback"
public: "a public resolver"
outside-subnet: "The kubelet's clusterDNS {address} is outside the service subnet {subnet}."
outside-subnet-fix: "Compare it with the DNS Service's address, or add that Service to noloop_manifests."
service-address: "the DNS Service's address"
or-node-cache: "{served}, or the node cache's {address}"
no-service: "The kubelet's clusterDNS has {given}, but no Service has that address, and CoreDNS has none."
no-service-fix: "Create the Service in front of CoreDNS's pods, with the clusterIP {address}."
wrong-address: "The kubelet's clusterDNS has {given}, where pods find no Service. Cluster DNS is at {served}."
wrong-domain: >-
  The kubelet's clusterDomain is {domain}, but the kubernetes plugin of {corefile} serves {served}, so pods find no
  Service by its short name.
wrong-domain-fix: "Add {domain} to the kubernetes plugin's zones, or set clusterDomain to {served} {where}"
