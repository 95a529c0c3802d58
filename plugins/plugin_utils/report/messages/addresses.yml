---
# Why pods can't use an upstream. Each follows the address in a sentence.
no-address: "is not an IP address"
own-pod: "means the pod itself, not the node"
not-unicast: "is not a unicast address"
link-local: "is link-local, so it exists only on the node's own link"
cluster-dns: "is the cluster DNS"
node-cache: "is the node cache's address"
service-subnet: "is inside the service subnet {subnet}"
pod-subnet: "is inside the pod subnet {subnet}"
other-family: "is an IPv{version} address, and pods have no IPv{version}"
