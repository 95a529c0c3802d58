pod: the pod
node: the node
cluster-dns: cluster DNS
dns-service: the cluster DNS Service
hosts-file: the node's hosts file
search-domain: the search domain
outside: the outside server
