what: "{name} from {client}"
summary: "noloop_expect has {name}, but {client} {how}. {end}"
nxdomain: is told that there is no such name
servfail: gets an error
timeout: gets no reply
loop: sends it round in a loop
upstream: asks an outside server for it, though only the cluster answers it
fix: "noloop.dns.explain with noloop_name={name} and noloop_from={client} shows each path."
advised-fix: "{advice} {explain}"
node-fix: "A node doesn't ask cluster DNS: use the Service's address, or put it in the node's /etc/hosts."
policy-fix: "Give it dnsPolicy {policy}."
