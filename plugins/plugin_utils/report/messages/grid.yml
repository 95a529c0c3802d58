---
# The columns.
lookup: Whole lookups
node-cache: Node cache
service: DNS Service
dns-pod: DNS pod
node-resolver: Node's resolver
upstream: Upstream

# The cells.
failed: ✕ fails here
behind: △ fails further on
predicted: △ fails as predicted
inconclusive: "? under a policy"
ok: ✓ works
not-run: not run

notes: "{notes:, }"
ms: "{ms} ms"
no-reply: no reply
lost-udp: "{lost} of {sent} lost"
lost-tcp: "{lost} of {sent} lost over TCP"
lost-pair: "{lost} of {sent} A+AAAA pairs lost"
