---
silent: the new resolver {server} gives no reply ({status})
unresolved: the new resolver {server} does not resolve {name} ({status})
other-address: the new resolver {server} answers {name} with {found}, and noloop_expect allows only {wanted}
not-sent: no query could be sent to the new resolver {server} ({why})
refused: >-
  the move is refused: {faults}. Correct the variable, the resolver or the firewall. To move all the same, set
  noloop_probe=false
passed: the new resolver {server} was asked before the move, and answered
not-asked: "these new resolvers were not asked before the move, as no node could send them a plain query: {servers}"
cache-reloads: >-
  the node cache's pods keep running, and reload their Corefile within about two minutes; keep the old resolvers until then
undone-on-nodes: >-
  The change was undone on the nodes where it failed or had not taken effect. The DNS servers keep the new resolvers.
