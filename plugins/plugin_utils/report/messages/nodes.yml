deadlock: "After a reboot of all nodes, the node can't resolve {name}."
outside-names: outside names
only-inside: which only the cluster answers
leads-inside: "and its /etc/resolv.conf leads to {servers} alone ({addresses})"
waits-for-node: is down until a node can pull images and reach the API server
resolver-fix: "Give the host a resolver outside the cluster. noloop.dns never edits a host's own DNS set-up.{more}"
name-fix: "Put {name} in the node's /etc/hosts, or let a resolver outside the cluster answer it."
unpinned: >-
  The node will need {name} to reach the API server, and nothing outside the cluster answers it. {installer} puts it in
  /etc/hosts only before 2.29.
unpinned-fix: "Put {name} in the node's /etc/hosts, or give apiserver_loadbalancer_domain_name an address."
mirror: >-
  The container runtime pulls from {name} ({source}), which only the cluster answers. It asks the node's DNS, and must
  pull before any pod runs.
mirror-fix: Name the registry by its address, and keep an endpoint outside the cluster after it.
images: >-
  The images of {workloads} come from {name}, which only the cluster answers. The container runtime asks the node's DNS,
  so it can't pull them unless it has a mirror for it.
images-fix: "Name the registry by its address, or put {name} in each node's /etc/hosts."
host-port: >-
  {holder} has the host port 53, so it takes the node's own queries to {address} wherever it runs. The node then needs
  that pod in order to pull its image.
host-port-fix: Give the port a hostIP that the node doesn't ask, or give the host an outside resolver.
unknown-resolver: >-
  It is not proven that the node resolves names while no pod runs. It asks {address} ({source}), a node's address where no
  resolver that noloop.dns can read listens.
unknown-resolver-fix: Make sure that something answers there without asking the cluster. Then accept the finding.
