---
# What real queries showed. Each cause has a summary and a fix.
server: "Real queries fail at {servers}, asked by {senders} on {nodes}: {symptom}."
server-fix: >-
  Repair {servers}, or open port 53 on the way there. If {servers:it is|they are} gone for good, name others in the
  node's DNS settings or in upstream_dns_servers. During maintenance, put this finding's id in noloop_accept.
server-error-fix: >-
  Read the log of {servers}, and check {servers:its|their} list of allowed clients and own upstreams. If this site
  resolves no public name by design, give an outside name that pods do need in noloop_verify_name.
server-tcp-fix: Allow TCP as well as UDP to {servers}. An answer over 512 bytes can need it.
server-udp-fix: Allow UDP as well as TCP to {servers}. Nearly every query uses it.
server-pair-fix: >-
  Find the firewall or resolver that drops AAAA queries, or a second query from one port. Until then,
  `options single-request-reopen` helps clients that use glibc.
server-loss-fix: Look for a rate limit, a full conntrack table or a faulty link between {nodes} and {servers}.
server-slow-fix: Check the load on {servers}, and the servers that {servers:it asks|they ask} in turn.

route: "Real queries fail at {servers} when {senders} on {nodes} ask: {symptom}. The same queries work from other nodes."
route-fix: Compare the routes and firewall rules of {nodes} with those of other nodes, and check the server's list of allowed clients.

egress: "Real queries fail at {servers} when DNS pods on {nodes} ask: {symptom}. The same queries work from the node itself."
egress-fix: >-
  Check that traffic from pods may leave the node and is masqueraded: the network plugin's settings, the FORWARD chain,
  and egress policies in the DNS pods' namespace.

closed-site: "No upstream resolves {names}, though other names work at {servers}: {symptom}."
closed-site-fix: >-
  If pods need public names, repair the recursion of {servers}. If the site has none by design, give an outside name
  that pods do need in noloop_verify_name.

search-domain: >-
  Real queries for names under a search domain fail at {servers}, which {servers:answers|answer} other names: {symptom}.
  A pod tries most outside names under that domain first, so its lookups are slow or fail.
search-domain-fix: Make the server answer NXDOMAIN for unknown names in that domain, or put the domain in noloop_drop_search.

dns-pod: "Real queries fail at {servers}: {symptom}."
dns-pod-fix: >-
  Read the log of {servers}, and check that {servers:it reaches|they reach} the API server. If that shows nothing,
  delete the {servers:pod|pods} one at a time, so that new ones start.

overlay: "Real queries from {nodes} to DNS pods on other nodes fail: {symptom}. The first hop that fails is the network between the nodes. {suspects}"
overlay-fix: >-
  Check the network plugin's pods and routes on those nodes, and that firewalls let its traffic pass between them:
  UDP 8472 or 4789 for VXLAN, UDP 6081 for Geneve, UDP 51820 for WireGuard, or IP protocol 4 for IP in IP.

pod-network: "Real queries from {nodes} fail on the way to {servers}, even within one node: {symptom}. The first hop that fails is the pod network. {suspects}"
pod-network-fix: >-
  Check the network plugin's pods on those nodes, net.ipv4.ip_forward, the FORWARD chain of their firewalls, and any
  network policy that selects the DNS pods.

kube-proxy: "Real queries from {nodes} fail at {servers}, though the DNS pods behind it answer: {symptom}."
kube-proxy-fix: >-
  Check kube-proxy, or what replaces it, on {nodes}: its log, and its rules for that address. Check that br_netfilter
  is loaded there, and that the Service's EndpointSlices list the DNS pods.
kube-proxy-pair-fix: >-
  Two queries from one socket race in the node's conntrack table. Update the kernel, or run NodeLocal DNSCache. Until
  then, `options single-request-reopen` helps clients that use glibc.

service: "Real queries from {nodes} fail at {servers}: {symptom}. No DNS pod could be asked directly, so the fault may lie behind it."
service-fix: Check that the DNS pods are ready, then kube-proxy and the network plugin on {nodes}.

node-cache: "Real queries fail at {servers} on {nodes}, though cluster DNS behind it answers: {symptom}."
node-cache-fix: Read the log of the node cache's pod on {nodes}, and check that the node's firewall lets pods reach that address.

name: "Real queries for {names} fail at {servers}, asked by {senders} on {nodes}: {symptom}."
name-fix: >-
  Run noloop.dns.explain for that name. If an upstream fails, add or repair the record there. If a server of the
  cluster does, read its log, and recreate its pods in case they run on an old Corefile or resolv.conf.
tunnel-fix: >-
  Read the log of {servers}, which names the upstream that fails. A query that arrives over TCP also leaves over TCP, so
  check that the upstreams allow it. noloop_probe_pods=true asks each upstream by itself. If this site resolves no
  public name by design, give an outside name that pods do need in noloop_verify_name.

suspects: Every link that fails has {nodes} at {nodes:one end|its ends}.
no-suspects: No single node is common to the links that fail.

# Symptoms.
silent: "no reply came to {sent} {sent:lookup|queries}"
unreachable: the port is closed, there is no route, or a rule rejects them
udp: TCP works, but UDP gets no reply
tcp: UDP works, but {lost} of {sent} queries over TCP failed
pair: single queries work, but {lost} of {sent} times a reply was lost when A and AAAA were sent together
loss: "{lost} of {sent} queries were lost"
slow: a reply takes {ms} ms
error: the reply for {name} is {reply}
wrong-answer: the answer for {name} is {answers}, and not {addresses}

status-answer: an address
status-nodata: empty
status-nxdomain: NXDOMAIN
status-servfail: SERVFAIL
status-refused: REFUSED
status-truncated: truncated
status-malformed: malformed
status-timeout: missing
status-unreachable: missing, as the server can't be reached

at-lookup: the client's own nameservers
at-node-cache: the node cache at {address}
at-service: the DNS Service at {address}
at-dns-pod: the DNS pod {pod} ({address}, on {node})
at-node-resolver: the resolver at {address} on {node}
at-upstream: the upstream {address}

from-client: pods
from-dns-pod: DNS pods
from-node-cache: node caches
from-node: the nodes' own programs
from-tunnel: a port-forward to the pods
from-stand-in: probe pods
