---
# Why an upstream counts as dead. Each follows its address.
timeout: gave no reply when the node probed it
unreachable: could not be reached when the node probed it
refused: refused every query when the node probed it
servfail: failed every query when the node probed it
malformed: sent only broken replies when the node probed it
truncated: sent only truncated replies when the node probed it

disagree: "The cluster needs {name}, and gets {views:, but }. A pod gets either at random."
disagree-fix: Name resolvers that agree in upstream_dns_servers, or name the zone's own in coredns_external_zones.
view-public: a public address from {servers}
view-private: a private address from {servers}
view-none: no answer from {servers}

domain-wildcard: >-
  The cluster domain {name} is on every pod's search path, is forwarded, and has a wildcard at {servers}, so pods get
  its address for most outside names.
domain-wildcard-fix: Remove the wildcard, or pick another cluster domain. Until then, don't forward names under it.
search-wildcard: >-
  The search domain {name}, in the kubelet's resolvConf file {file}, has a wildcard at {servers}, so pods get its
  address for most outside names.
search-wildcard-fix: Remove the wildcard, or put the domain in noloop_drop_search.

hidden-wildcard: Outside DNS ({servers}) has a wildcard under the cluster domain {name}, which pods can't resolve.
hidden-wildcard-fix: If pods need those names, pick another cluster domain.
hidden-names: Outside DNS ({servers}) has real names under the cluster domain {name}, which pods can't resolve.
hidden-names-fix: If pods need them, pick another cluster domain, or set noloop_unshadow once a name there is in use.

not-sent: "noloop_probe is true, but no probe was sent: {why}."
not-sent-fix: Findings for the node are predicted from its files. Probes need a running host.
