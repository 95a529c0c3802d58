---
# Settings that have no effect.
kubelet-fix: "Correct or remove it."
upstreams: "upstream_dns_servers has no effect for {servers}: {installer} takes its upstreams from a resolv.conf, which
  has no ports and no TLS."
upstreams-early: "Until {installer} is installed, upstream_dns_servers reaches only the nodes whose file needs a repair."
upstreams-early-fix: "Run noloop.dns.cluster again once {installer} is installed."
upstreams-fix: "Name plain servers on port 53, or write the forward in an override of the ConfigMap coredns-custom."
