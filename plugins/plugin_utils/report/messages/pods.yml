a-service: a Service's name
unproven: "It is not proven that {what} resolves. {end}"
unproven-fix: Run noloop.dns.verify to send real queries. If it works, accept the finding.
ends-at: "It ends at {who}: {says}"
ends-at-source: "It ends at {who} ({source:; }): {says}"
kept: "Pods can't resolve outside names, since their queries end at a node's {resolver}. {says}"
kept-fix: Forward to a resolver that answers such names, or set noloop_air_gapped if the site has none.
rewritten: "The rewrite on {where} also takes {names}, so pods get the wrong answer or none."
rewritten-fix: Narrow the rule to the names that it is meant for.
keeps: "{plugin} on {where} keeps names that are not its own, so pods can't resolve them. {says}"
fallthrough-fix: "Add the line `fallthrough` to {plugin}, so that other names go on."
fallthrough-zones-fix: "Take the zones off its `fallthrough`: they say which names go on, not which it keeps."
zones-fix: "Name only the zones that {plugin} is meant for, on that line."
or-air-gapped-fix: "{fix} If the site has no upstream, set noloop_air_gapped."
sent-out: "The forward on {where} sends the names of Services, such as {name}, out of the cluster."
cache-fix: "Forward the zone {domain} to {address}."
kubernetes-fix: "Give the block that takes these names the plugin `kubernetes {domain}`."
bound: "{corefile:^} binds only {binds}. {says}"
bound-fix: "Remove the `bind` line: pods ask at the address of the server's pod."
unanswered: "Nothing in {corefile} answers {names}. {says}"
forward-fix: >-
  Add `forward . /etc/resolv.conf` to a server block for the root zone, or set noloop_air_gapped if the site has no
  upstream.
diverted: >-
  The block for {zone} ({where}) is the longest match for the cluster domain {domain} too, so the names of Services never
  reach the kubernetes plugin.
