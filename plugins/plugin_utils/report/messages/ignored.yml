---
# Settings that have no effect.
kubelet-fix: "Correct or remove it."
upstreams: "upstream_dns_servers reaches only the nodes whose file needs a repair: {installer} rewrites its Corefile."
upstreams-fix: "To send all queries there, set resolv-conf on each node to a file that names them."
