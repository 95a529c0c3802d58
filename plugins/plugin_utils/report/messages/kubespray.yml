---
# Variables that the plan doesn't see, or that Kubespray can't use
would-override: >-
  The plan sets {name}, which would override the value that a later play gets from {file}. The plan is made from the
  inventory and the extra variables.
not-predicted: Kubespray gets {name} from {file}, and its run was predicted without that value.
move-to-inventory: Move {name} to the inventory, where every audit and plan sees it.
no-list: >-
  {name} is not a list, which Kubespray's templates need. They would join the characters of a string, or fail.
comma-in-item: "{name} has an item with a comma in it, which Kubespray would write out as it is."
no-list-fix: >-
  Give a list with one item for each value. On the command line, write the variable as JSON, since -e NAME=VALUE always
  gives a string.
no-mapping: "{name} is not a mapping, which Kubespray's templates need."
no-mapping-fix: Give a mapping. On the command line, write the variable as JSON, since -e NAME=VALUE always gives a string.

# Routing that Kubespray's next run drops
outside-names: outside names
forward-dropped: >-
  The forward of {names} to {targets}, in {place}, is in none of Kubespray's variables. After Kubespray's next run, those
  queries go to {successors}.
forward-dropped-fix: To keep it, name {targets} in {variable}.
inside-forward-fix: >-
  Kubespray has no variable for that: upstream_dns_servers goes to both CoreDNS and the node cache, so it needs outside
  servers. Declare the zones that need this forward in {variable}.
tls-dropped: >-
  The encrypted forward of {names} to {targets}, in {place}, is in none of Kubespray's variables. After Kubespray's next
  run, those queries go to {successors} as plain DNS.
tls-dropped-fix: >-
  To keep it, name {targets} in upstream_dns_servers, and give its tls_servername in dns_upstream_forward_extra_opts.
plugin-dropped: The {plugin} plugin in {place} is not what Kubespray's variables give, so Kubespray's next run drops it.
plugin-dropped-fix: To keep it, declare it with {variable}.

# Its advice for other checks' findings
file-fix: >-
  Run noloop.dns.cluster before each Kubespray run, or commit the exported inventory: it sets
  upstream_dns_servers or the kubelet's resolvConf file. A plain Kubespray run undoes any other fix.
diverted-fix: "In coredns_external_zones, name the zones beside {domain} instead of {zone}."
bypass-fix: "Add each to nodelocaldns_external_zones, with the nameserver {address}."
host-fix: " Under Kubespray, set nameservers (with systemd-resolved, DNS on the link),
  switch off disable_host_nameservers, or set resolvconf_mode to none."
domain-fix: >-
  Pick another dns_domain, or another name: under Kubespray, noloop_unshadow can free names below the domain, but not
  the domain itself.

# Who sets a value
for-distribution: "Kubespray, for this distribution"
default: "Kubespray's default"
in-inventory: "{name} in the inventory"
exported: "{name} in the exported inventory"
rendering: "Kubespray's rendering of the inventory"
secondary: "{source}, as {key}"

# Fixes that can't be made
forced: "The fix needs {name}, but an extra variable (-e) overrides it."
forced-fix: "Move it to the inventory."
no-aliases: "{workload} needs hostAliases for {names}, and Kubespray's manifest for it has no such setting."
no-aliases-fix: "Put the name in each node's /etc/hosts, or publish it in outside DNS."

# Variables that have no effect
zones-bypassed: "{name} has no effect for {zones:, }: the node cache sends outside names past CoreDNS."
zones-bypassed-fix: "Add the same zones to nodelocaldns_external_zones."
secondary-rewrite: "rewrite in {name} has no effect in the secondary node cache, which gets a share of all queries."
secondary-rewrite-fix: "Remove it, or switch {switch} off."
secondary-lacks: "{name} has no effect in the secondary node cache, which gets a share of all queries."
secondary-lacks-fix: "Remove it, or switch {switch} off."
no-cache: "{name} has no effect without the node cache."
no-cache-fix: "Use coredns_external_zones."
not-manual: "{name} has no effect unless dns_mode is manual."
not-manual-fix: "Set dns_mode, or remove it."
not-external: "{name} has no effect unless cloud_provider is external."
not-external-fix: "Set cloud_provider."
file-overridden: "{name} has no effect here: on this distribution Kubespray overrides it with {path}."
file-overridden-fix: "Put --resolv-conf={chosen} in {flags} instead."
own-upstreams: "This host's {name} reaches no Corefile: Kubespray renders both with the first control plane node's."
own-upstreams-fix: "Give all nodes one list, or none: each node's pods then use its own resolvers."
search-unused: "{name} has no effect while resolvconf_mode is none."
search-unused-fix: "Set the search list on the hosts."
resolver-left-alone: "{name} has no effect unless resolvconf_mode is host_resolvconf."
resolver-left-alone-fix: "Remove it."
only-fallback: >-
  {name} has no lasting effect here: Kubespray's drop-in for systemd-resolved keeps the links' servers, and has only a
  fallback list, which its own DNS= switches off.
only-fallback-fix: "Set the link's DNS."
