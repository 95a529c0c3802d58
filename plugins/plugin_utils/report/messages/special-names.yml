---
# Names that no outside server answers, and names that a boot takes out of /etc/hosts.
reserved: "The name is reserved, so no DNS server has it."
service: "Only the cluster answers a name that ends in .svc."
one-label: "No hosts entry or search domain completes the name, and no outside server is assumed to know a name of one label."
one-label-searched: >-
  No outside server is assumed to know a name of one label. It resolves only if it exists in {domains:or}.
multicast: "Names under .local belong to multicast DNS, so no outside server is assumed to know this one."
site-zone: "Names under .local belong to multicast DNS. This one resolves only if the site's servers have its zone."
not-sent-out: "It sends no name under .local or .invalid to a DNS server, unless Domains= routes it."

api: "The node finds the API server at {name}"
node: "The node must resolve {name}"
workload: "{workload} needs {name} ({source})"
summary: "{who}. {why}"
fix: "Use a full name that the site's DNS answers, or list {name} in each node's /etc/hosts."
only-outside: "It then resolves only if outside DNS has it."
lost: "{who}. That name is in /etc/hosts, but cloud-init writes the file anew at each boot, without it ({setting}). {why}"
lost-fix: "Add the line for {name} to {template}."
