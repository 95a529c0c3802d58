what: "{name} from {client}"
summary: "noloop_expect has {name}, but {client} {how}. {end}"
nxdomain: is told that there is no such name
servfail: gets an error
timeout: gets no reply
loop: sends it round in a loop
upstream: asks an outside server for it, though only the cluster answers it
fix: "noloop.dns.explain with noloop_name={name} and noloop_from={client} shows each path."
source: noloop_expect
with-cause: "{end} {why:^}"
advised-fix: "{advice} {explain}"
node-fix: "A node doesn't ask cluster DNS: use the Service's address, or put it in the node's /etc/hosts."
policy-fix: "Give it dnsPolicy {policy}."
other-servers: "noloop_expect lets {name} go only to {via}, but from {client} it goes to {servers}."
leaves: "noloop_expect lets {name} go to no outside server, but from {client} it goes to {servers}."
root-servers: the root servers
stays: "noloop_expect has {name} go to {via}, but from {client} it reaches no outside server. {end}"
other-address: "noloop_expect has {addresses} for {name}, but {client} gets {found}. {end}"
empty: "An entry of noloop_expect has via or address with no value."
empty-fix: "Give it one, or remove the key. via: [] means that no outside server may get the name."
misspelt: "{name}, which noloop_expect lists for {client}, finds no Service. {why:^}"
