hosts: CoreDNS's hosts plugin gives it a Service's address
service: it is a Service's name
rewritten: "CoreDNS rewrites it to {name}"
