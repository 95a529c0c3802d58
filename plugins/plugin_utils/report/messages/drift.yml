---
# Pinned addresses that are no longer a node's upstreams.
summary: "{where:^} has {gone}, but the node's upstreams are: {upstreams}."
none: "none"
exported-inventory: "the exported inventory"
follow-fix: "Run noloop.dns.cluster: it derives the addresses again."
export-fix: "Run noloop.dns.cluster, and commit the inventory that it exports."
variable-fix: "If the resolver has moved, change {variable}. If this is intended, accept the finding."
forward-fix: "If the resolver has moved, change the forward. If this is intended, accept the finding."
