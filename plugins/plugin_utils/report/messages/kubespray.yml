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
tls-dropped: >-
  The encrypted forward of {names} to {targets}, in {place}, is in none of Kubespray's variables. After Kubespray's next
  run, those queries go to {successors} as plain DNS.
tls-dropped-fix: >-
  To keep it, name {targets} in upstream_dns_servers, and give its tls_servername in dns_upstream_forward_extra_opts.
plugin-dropped: The {plugin} plugin in {place} is not what Kubespray's variables give, so Kubespray's next run drops it.
plugin-dropped-fix: To keep it, declare it with {variable}.
