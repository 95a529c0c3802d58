none: "No upstream that pods can use is known for the node: {dead_ends:; }."
none-in-sosreport: The node needs upstreams that pods can use, and its sosreport shows none.
none-fix: Name the site's resolvers in upstream_dns_servers, or set noloop_air_gapped if there are none.
unsafe: "{variable} names {address}, which {reason}."
leads-back: sends queries back to the cluster
file: "{path} {fault}"
in-file: "{address} in {path} {reason}"
recursive: "{resolver} resolves from the root, with no forwarder"
no-server: "{resolver} has no server"
upstream: "{resolver}'s upstream {address} {reason}"
not-plain: needs TLS or another port, which no resolv.conf can say
